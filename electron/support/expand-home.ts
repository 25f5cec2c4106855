import os from 'node:os';

/** As a shell does, for a path that no shell has seen. */
export function expandHome(file: string): string {
  return file.replace(/^~(?=[/\\]|$)/, () => os.homedir());
}
