import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from '@playwright/test';
import { root } from './project.mjs';

type Variables = Record<string, string | undefined>;

/** The output goes to a file, which a process left in the background cannot hold open as it would a pipe. */
export async function run(
  command: string,
  env: Variables,
  cwd?: string,
): Promise<{ code: unknown; output: string }> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'command-'));
  const [log, empty] = [path.join(scratch, 'output'), path.join(scratch, 'empty')];
  const file = fs.openSync(log, 'w');
  fs.mkdirSync(empty);
  try {
    const child = spawn('bash', ['-c', command], {
      cwd: cwd ?? empty,
      env: { ...process.env, ...env },
      stdio: ['ignore', file, file],
    });
    const [code] = await once(child, 'exit');
    return { code, output: fs.readFileSync(log, 'utf8').slice(-4000) };
  } finally {
    fs.closeSync(file);
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The command must succeed in the project, and must not in an empty folder, where it would prove nothing. */
export async function expectCommandToPass(command: string, secrets: Variables = {}): Promise<void> {
  const { code, output } = await run(command, { ...secrets, RELEVO_CHECK: '1' }, root);
  expect(code, `The command's exit code. Its output:\n${output}`).toBe(0);
  const noApp = { PORT: undefined, PORT_2: undefined, RELEVO_APP_URL: undefined, RELEVO_DATA_DIR: undefined };
  expect((await run(command, noApp)).code, "The command's exit code in an empty folder").not.toBe(0);
}
