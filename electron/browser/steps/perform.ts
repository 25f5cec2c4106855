import type { Step } from '#shared/steps';
import { resolveAddress } from '../address';
import { audit } from '../visual/audit-step';
import { matchScreenshot } from '../visual/screenshot-step';
import type { StepContext, StepOutput } from './context';
import { expect } from './expect-step';
import { drag, fill, point, press, scroll, select, upload } from './input-steps';
import { evaluate, readConsole, readNetwork, screenshot, snapshot } from './looking-steps';
import { answerDialog, navigate, resize, switchTab } from './page-steps';

const LOOKING = new Set<Step['action']>([
  'snapshot',
  'screenshot',
  'console',
  'network',
  'expect',
  'match_screenshot',
  'audit',
]);

/** Whether the step leaves the page as it is. */
export const onlyLooks = (step: Step): boolean => LOOKING.has(step.action);

export async function perform(step: Step, context: StepContext): Promise<StepOutput | void> {
  switch (step.action) {
    case 'goto':
      return navigate({ url: resolveAddress(step.url) }, context);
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
