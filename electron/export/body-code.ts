// A list of steps, as the body of a test or a flow.
import { onlyLooks, STEPS, type Wait, waitBefore } from '#shared/step-table';
import type { Step, StepOf, VersionedStep } from '#shared/steps';
import { type Flows, inlineFlows } from '../checks/expand';
import { needsContent } from '../checks/rules';
import { call, literal } from './literals';
import { dialogCode, type Place, stepCode } from './step-code';

export interface FlowCalls extends Flows {
  /** The code that runs a flow. */
  callOf(name: string): string;
}

/** An action with the dialogs that it raises. With no `planned`, it is the opening of the front page. */
interface Move {
  planned?: VersionedStep;
  dialogs: StepOf<'dialog'>[];
}

const usesTouch = ({ step }: VersionedStep): boolean => step.action === 'emulate' && step.touch === true;
const switchesTab = ({ step }: VersionedStep): boolean => STEPS[step.action].switchesTab ?? false;

/** A flow stays a call unless it changes the tab, shares a dialog with a neighbour, or has to tap where it clicks. */
function withEntangledFlowsInlined(steps: VersionedStep[], flows: Flows): VersionedStep[] {
  const expanded = steps.map((step) => inlineFlows([step], flows));
  if (expanded.flat().some(usesTouch)) return expanded.flat();
  return steps.flatMap((step, index) => {
    const own = expanded[index] ?? [];
    const meetsDialog = [own, expanded[index + 1]].some((each) => each?.[0]?.step.action === 'dialog');
    return meetsDialog || own.some(switchesTab) ? own : [step];
  });
}

function movesOf(steps: VersionedStep[], opens: boolean): Move[] {
  const moves: Move[] = opens ? [{ dialogs: [] }] : [];
  for (const planned of steps) {
    if (planned.step.action === 'dialog') moves.at(-1)?.dialogs.push(planned.step);
    else moves.push({ planned, dialogs: [] });
  }
  return moves;
}

function promisesOf({ planned }: Move, place: Place & { mayClose: boolean }, flows: FlowCalls): string[] {
  if (!planned) return ['page.goto(app.frontPage)'];
  const { step, version } = planned;
  if (step.action === 'use') return [flows.callOf(step.flow)];
  if (step.action === 'dialog' || step.action === 'evaluate') return [];
  const promises = stepCode(step, version, place);
  return place.mayClose && /^(click|press)$/.test(step.action)
    ? promises.map((code) => `app.inPopup(${code})`)
    : promises;
}

function linesOf({ planned, dialogs }: Move, promises: string[]): string[] {
  if (dialogs.length === 0) return promises.map((code) => `await ${code};`);
  const mayBeStopped =
    planned && STEPS[planned.step.action].effect === 'navigates' && dialogs[0]?.accept === false;
  const awaited = mayBeStopped
    ? [`app.dialogs.answeredDuring(${promises[0]})`]
    : [...promises, 'app.dialogs.answered()'];
  return [...dialogs.map((dialog) => `${dialogCode(dialog)};`), ...awaited.map((code) => `await ${code};`)];
}

/** An expectation of some content waits for the next page by itself, which spares its test a line. */
function waitCode(wait: Wait, next: Step): string[] {
  if (wait === 'navigation' && needsContent(next)) return [];
  return [`await ${call('app.settled', wait === 'requests' ? '' : literal(wait))};`];
}

/** It waits where a replay does. A test `opens` the front page first, and a flow goes on where it is called. */
export function bodyCode(steps: VersionedStep[], flows: FlowCalls, { opens }: { opens: boolean }): string[] {
  const lines: string[] = [];
  const place = { page: 'page', mayTap: false, mayClose: false };
  let isUnsettled = false;
  for (const move of movesOf(withEntangledFlowsInlined(steps, flows), opens)) {
    const { planned } = move;
    const first = planned && inlineFlows([planned], flows)[0]?.step;
    if (first && isUnsettled) {
      const wait = waitBefore(first);
      lines.push(...waitCode(wait, first));
      isUnsettled = wait === 'navigation';
    }
    lines.push(...linesOf(move, promisesOf(move, place, flows)));
    isUnsettled ||= !planned || !onlyLooks(planned.step);
    if (!planned) continue;
    const { step } = planned;
    if (switchesTab(planned)) place.page = 'app.page';
    if (step.action === 'tab') place.mayClose = step.index > 0;
    place.mayTap ||= usesTouch(planned);
  }
  return lines;
}
