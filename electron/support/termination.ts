/** Has Relevo, and nothing else, decide how it ends on a signal. Call it once the app is ready. */
export function onTermination(handler: () => void): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    // Libraries add listeners on import that would exit at once. Removing them also makes Node install
    // its handler anew, in place of the one that Chromium set while it started.
    process.removeAllListeners(signal);
    process.on(signal, handler);
  }
}
