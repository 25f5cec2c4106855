/** Where a file really is in the packaged app. A program cannot be started, nor a folder copied, from inside its archive. */
export function unpacked(file: string): string {
  return file.replace(/\bapp\.asar\b(?!\.)/, 'app.asar.unpacked');
}
