import type { Step } from '#shared/steps';
import { audit } from '../visual/audit-step';
import { matchScreenshot } from '../visual/screenshot-step';
import type { StepContext, StepOutput } from './context';
import { expect } from './expect-step';
import { drag, fill, point, press, scroll, select, type, upload } from './input-steps';
import { evaluate, readConsole, readNetwork, screenshot, snapshot } from './looking-steps';
import { answerDialog, closeTab, goTo, navigate, openTab, resize, switchTab } from './page-steps';
import { awaitMail, emulate, intercept, moveClock, remember, request, switchUser } from './scenario-steps';

export async function perform(step: Step, context: StepContext): Promise<StepOutput | void> {
  switch (step.action) {
    case 'goto':
      return goTo(step.url, context);
    case 'reload':
    case 'back':
      return navigate(step.action, context);
    case 'click':
    case 'double_click':
    case 'right_click':
    case 'hover':
    case 'check':
    case 'uncheck':
      return point(step, context);
    case 'fill':
      return fill(step, context);
    case 'type':
      return type(step, context);
    case 'press':
      return press(step, context);
    case 'select':
      return select(step, context);
    case 'upload':
      return upload(step, context);
    case 'drag':
      return drag(step, context);
    case 'scroll':
      return scroll(step, context);
    case 'dialog':
      return answerDialog(step, context);
    case 'expect':
      return expect(step, context);
    case 'tab':
      return switchTab(step, context);
    case 'new_tab':
      return openTab(step, context);
    case 'close_tab':
      return closeTab(step, context);
    case 'as':
      return switchUser(step, context);
    case 'remember':
      return remember(step, context);
    case 'request':
      return request(step, context);
    case 'intercept':
      return intercept(step, context);
    case 'offline':
      return context.tabs.emulate({ offline: step.offline });
    case 'emulate':
      return emulate(step, context);
    case 'clock':
      return moveClock(step, context);
    case 'restart':
      return context.tabs.scenario.restart(context.signal);
    case 'mail':
      return awaitMail(step, context);
    case 'resize':
      return resize(step, context);
    case 'snapshot':
      return snapshot(step, context);
    case 'screenshot':
      return screenshot(step, context);
    case 'console':
      return readConsole(context);
    case 'network':
      return readNetwork(context);
    case 'evaluate':
      return evaluate(step, context);
    case 'match_screenshot':
      return matchScreenshot(step, context);
    case 'audit':
      return audit(step, context);
    case 'use':
      throw new Error(`The flow "${step.flow}" is not known here.`);
  }
}
