import { type Observation, observe } from '../in-page/observer';
import { TargetFinder } from '../in-page/target-finder';
import { trackCopies } from '../portable/clipboard';
import { installClock } from '../portable/page-clock';
import { trackTimers } from '../portable/quiet';
import { hoverOwnerOf } from '../recorder/in-page/hover-owner';
import { keyPressOf } from '../recorder/in-page/key-press';
import type { Devtools } from './devtools';

const WORLD = 'relevo';
const BINDING = 'relevoObserved';

const INPUT_READERS = `{ keyPressOf: ${keyPressOf.toString()}, hoverOwnerOf: ${hoverOwnerOf.toString()} }`;

export const NEW_TARGET_FINDER = `new (${TargetFinder.toString()})()`;

/** Puts Relevo's scripts in every document to come. Only the hooks on time and the clipboard share the page's own world. */
export function injectPageScripts(
  devtools: Devtools,
  { watchesInput, clockOffsetMs }: { watchesInput: boolean; clockOffsetMs: number },
  session?: string,
): void {
  const observer = `(${observe.toString()})((json) => ${BINDING}(json), ${NEW_TARGET_FINDER}, ${watchesInput}, ${INPUT_READERS})`;
  const add = (script: object): void =>
    devtools.post('Page.addScriptToEvaluateOnNewDocument', { ...script, runImmediately: true }, session);
  devtools.post('Page.enable', {}, session);
  add({ source: observer, worldName: WORLD });
  // This comes once the world exists, since a popup of the same origin keeps the one from its first, blank page.
  devtools.post('Runtime.addBinding', { name: BINDING, executionContextName: WORLD }, session);
  add({
    source: `(${installClock.toString()})(${clockOffsetMs}); (${trackTimers.toString()})(); (${trackCopies.toString()})()`,
  });
}

export function onObservation(devtools: Devtools, listener: (observation: Observation) => void): void {
  devtools.on<{ name: string; payload: string }>('Runtime.bindingCalled', ({ name, payload }) => {
    if (name === BINDING) listener(JSON.parse(payload) as Observation);
  });
}
