// The steps that reach beyond the open page: to other users, the app's servers, the network and the clock.
import { isLoopback } from '#shared/loopback';
import type { StepOf } from '#shared/steps';
import { originOf, resolveAddress } from '../address';
import { clip } from '../clip';
import { MAIL_LIMIT_MS } from '../portable/scenario';
import { retry } from '../portable/time';
import type { StepContext, StepOutput } from './context';
import { navigate } from './page-steps';

const MAX_SHOWN_CHARS = 2000;

export async function switchUser({ user }: StepOf<'as'>, context: StepContext): Promise<void> {
  const { tabs, tab, app, reader } = context;
  const frontPage = app.url ?? originOf(tab.url);
  await tabs.switchUser(user, context.newUser);
  reader?.forget();
  if (!tabs.active && app.hasPages && frontPage) await navigate({ url: frontPage }, context, tabs.open());
}

export async function remember(step: StepOf<'remember'>, context: StepContext): Promise<StepOutput> {
  const { scenario } = context.tabs;
  const element = step.target && (await context.aim(step.target));
  await retry(() => scenario.remember(element ?? context.tab.url, step), context.patience(undefined));
  return { text: JSON.stringify(clip(scenario.textOf(step.name), MAX_SHOWN_CHARS)) };
}

export async function request(step: StepOf<'request'>, context: StepContext): Promise<StepOutput> {
  const { tabs, tab, app, signal, reader } = context;
  async function admit(url: URL): Promise<void> {
    // Only a replay has no reader. What another server answers proves nothing about the app.
    if (!reader && !(await app.owns(url)))
      throw new Error(`${url.origin} is not the app. Give \`request\` a path.`);
    await tabs.guard.require(url.origin);
  }
  const url = resolveAddress(step.url, app.url ?? tab.url);
  const { page } = await context.act();
  const { status, text } = await tabs.scenario.request(
    { ...step, url },
    { api: page.request, admit, isLoopback, signal },
  );
  if (status >= 400 && step.status === undefined)
    tabs.journal.noteFailedRequest({ method: step.method ?? 'GET', url, status });
  return { text: `${status} ${clip(text, MAX_SHOWN_CHARS)}`.trim() };
}

export function intercept(step: StepOf<'intercept'>, { tabs }: StepContext): Promise<void> {
  tabs.scenario.traffic.intercept(step);
  return tabs.applyInterceptions();
}

export function emulate(
  { action: _action, ...changes }: StepOf<'emulate'>,
  { tabs }: StepContext,
): Promise<void> {
  return tabs.emulate(changes);
}

export async function moveClock(step: StepOf<'clock'>, context: StepContext): Promise<StepOutput | void> {
  await context.act();
  await context.tabs.moveClock(step);
  if (!context.app.controls)
    return { text: "Only the pages' clock has moved, because Relevo has not started the app's servers." };
}

export async function awaitMail(step: StepOf<'mail'>, context: StepContext): Promise<StepOutput> {
  const { subject, text } = await context.tabs.scenario.mail(
    step,
    context.patience(step.timeout_seconds, MAIL_LIMIT_MS),
  );
  return { text: clip(`${subject}\n${text}`.trim(), MAX_SHOWN_CHARS) };
}
