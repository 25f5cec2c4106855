/** Calls `work` once, `delayMs` after the first of any number of triggers. */
export function throttled(work: () => void, delayMs: number): { trigger: () => void } & Disposable {
  let timer: NodeJS.Timeout | undefined;
  function fire(): void {
    timer = undefined;
    work();
  }
  return {
    trigger: () => void (timer ??= setTimeout(fire, delayMs)),
    [Symbol.dispose]: () => clearTimeout(timer),
  };
}
