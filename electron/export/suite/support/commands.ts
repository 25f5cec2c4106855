import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from '@playwright/test';
import { tailOf } from '../../../app/portable/app-failure';
import { COMMAND_LIMIT_MS, type CommandRunner, type Finished } from '../../../app/portable/app-process';
import { BashProcess, type Variables } from './bash-process';
import { root } from './project.mjs';

const APP_VARIABLES = ['PORT', 'PORT_2', 'RELEVO_APP_URL', 'RELEVO_DATA_DIR', 'RELEVO_SMTP_URL'];

/** Nothing that the command started outlives it. */
async function runToEnd(command: string, cwd: string, env?: Variables): Promise<Finished> {
  const started = await BashProcess.start(command, cwd, env);
  const exitCode = await new Promise<number | undefined>((resolve) => {
    const limit = setTimeout(resolve, COMMAND_LIMIT_MS, undefined);
    void started.exited.then(resolve).finally(() => clearTimeout(limit));
  });
  await started.stop();
  return { exitCode, output: await started.recentText() };
}

export const commands: CommandRunner = {
  // The tests' own copy of this variable is not the app's to see while it starts.
  start: ({ command, env }) => BashProcess.start(command, root, { RELEVO_APP_URL: undefined, ...env }),
  runToEnd: ({ command, env }) => runToEnd(command, root, env),
};

/** The command must succeed in the project, and must not in an empty folder, where it would prove nothing. */
export async function expectCommandToPass(command: string, secrets: Variables = {}): Promise<void> {
  const { exitCode, output } = await runToEnd(command, root, secrets);
  expect(exitCode, `The command's exit code. Its output:\n${tailOf(output)}`).toBe(0);
  const empty = fs.mkdtempSync(path.join(os.tmpdir(), 'empty-'));
  try {
    const noApp = Object.fromEntries(APP_VARIABLES.map((name) => [name, undefined]));
    const inEmpty = await runToEnd(command, empty, noApp);
    expect(inEmpty.exitCode, "The command's exit code in an empty folder").not.toBe(0);
  } finally {
    fs.rmSync(empty, { recursive: true, force: true, maxRetries: 3 });
  }
}
