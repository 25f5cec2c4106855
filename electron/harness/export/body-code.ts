// A list of steps, as the body of a test or a flow.
import type { Step, StepOf } from '#shared/steps';
import { type Flows, inlineFlows } from '../checks/expand';
import { dialogCode, type PlainStep, stepCode } from './step-code';

const NAVIGATES = /^(goto|reload|back)$/;
/** After these a replay waits for the page's requests before it acts again. */
const SETS_OFF_WORK = /^(goto|reload|back|(double_|right_)?click|(un)?check|press|select|upload|drag|use)$/;
const DOES_OWN_WAITING = /^(expect|tab|snapshot|screenshot|console|network|audit)$/;

export interface FlowCalls extends Flows {
  /** The code that runs a flow. */
  callOf(name: string): string;
}

/** An action with the dialogs that it raises. With no `step`, it is the opening of the front page. */
interface Move {
  step?: PlainStep | StepOf<'use'>;
  dialogs: StepOf<'dialog'>[];
}

/** A flow stays a call unless it changes the tab, or shares a dialog with a neighbour. */
function withEntangledFlowsInlined(steps: Step[], flows: Flows): Step[] {
  const expanded = steps.map((step) => inlineFlows([step], flows).map((planned) => planned.step));
  return steps.flatMap((step, index) => {
    const own = expanded[index] ?? [];
    const meetsDialog = [own, expanded[index + 1]].some((each) => each?.[0]?.action === 'dialog');
    return meetsDialog || own.some(({ action }) => action === 'tab') ? own : [step];
  });
}

function movesOf(steps: Step[], opens: boolean): Move[] {
  const moves: Move[] = opens ? [{ dialogs: [] }] : [];
  for (const step of steps) {
    if (step.action === 'dialog') moves.at(-1)?.dialogs.push(step);
    else if (step.action !== 'evaluate') moves.push({ step, dialogs: [] });
  }
  return moves;
}

function promisesOf({ step }: Move, isInPopup: boolean, flows: FlowCalls): string[] {
  if (!step) return ['page.goto(app.frontPage)'];
  if (step.action === 'use') return [flows.callOf(step.flow)];
  const promises = stepCode(step, isInPopup ? 'app.page' : 'page');
  return isInPopup && /^(click|press)$/.test(step.action)
    ? promises.map((code) => `app.inPopup(${code})`)
    : promises;
}

function linesOf({ step, dialogs }: Move, promises: string[]): string[] {
  if (dialogs.length === 0) return promises.map((code) => `await ${code};`);
  const mayBeStopped = NAVIGATES.test(step?.action ?? '') && dialogs[0]?.accept === false;
  const awaited = mayBeStopped
    ? [`app.dialogs.answeredDuring(${promises[0]})`]
    : [...promises, 'app.dialogs.answered()'];
  return [...dialogs.map((dialog) => `${dialogCode(dialog)};`), ...awaited.map((code) => `await ${code};`)];
}

/** A test `opens` the front page first. A flow goes on where it is called. */
export function bodyCode(steps: Step[], flows: FlowCalls, { opens }: { opens: boolean }): string[] {
  const lines: string[] = [];
  let isInPopup = false;
  let workIs: 'done' | 'underway' | 'seen' = 'done';
  for (const move of movesOf(withEntangledFlowsInlined(steps, flows), opens)) {
    const action = move.step?.action ?? 'goto';
    // An expectation that has held shows enough for the next action, but leaving the page would cut a request off.
    const mustWait =
      workIs === 'underway' || (workIs === 'seen' && (NAVIGATES.test(action) || action === 'use'));
    if (mustWait && !DOES_OWN_WAITING.test(action)) {
      if (lines.length === 1 && opens) lines[0] = 'await app.open();';
      else lines.push('await app.settled();');
      workIs = 'done';
    }
    lines.push(...linesOf(move, promisesOf(move, isInPopup, flows)));
    if (move.step?.action === 'tab') isInPopup = move.step.index > 0;
    if (SETS_OFF_WORK.test(action)) workIs = 'underway';
    else if (action === 'expect' && workIs === 'underway') workIs = 'seen';
  }
  return lines.filter((line, index) => !line.startsWith('await app.settled') || line !== lines[index - 1]);
}
