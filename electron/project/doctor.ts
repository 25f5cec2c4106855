// Whether this machine has what Relevo needs. Each part is tried for real, in a scratch folder.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { errorMessage } from '#shared/error-message';
import type { Finding } from '#shared/ipc/doctor';
import { modelsInUse } from '#shared/settings';
import { loadCommandParser } from '../permissions/command-parser';
import { sandboxStatus } from '../shell/sandbox';
import { Shell } from '../shell/shell';
import { unlessAborted } from '../support/abort';
import { listIgnoredToo } from '../workspace/files/ripgrep';
import { privateGit } from '../workspace/git/safe-git';
import type { Host } from './host';

const COMMAND_LIMIT_MS = 30_000;
/** The first that reads `git config --show-scope` and GIT_CONFIG_GLOBAL. */
const OLDEST_GIT = '2.32';

type Result = Omit<Finding, 'name'>;

const ok = (text: string): Result => ({ status: 'ok', text });

async function gitVersion(scratch: string): Promise<Result> {
  const version = /\d[\d.]*\d/.exec(await privateGit(scratch, scratch)(['version']))?.[0] ?? '';
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0) return ok(`Version ${version}.`);
  return { status: 'failed', text: `Version ${version} is too old. Install ${OLDEST_GIT} or later.` };
}

async function commands(scratch: string, dataFolder: string): Promise<Result> {
  await loadCommandParser();
  await using shell = new Shell({ root: scratch, dataFolder });
  const command = 'echo "bash ${BASH_VERSION%%(*}"; command -v node >/dev/null && node --version';
  const started = await shell.start({ command, owner: 'app', confined: false });
  await unlessAborted(started.exited, AbortSignal.timeout(COMMAND_LIMIT_MS));
  const output = await started.recentText();
  const [bash, node] = [/^bash \S+/m, /^v\d\S+/m].map((pattern) => pattern.exec(output)?.[0]);
  if (!bash) throw new Error(`bash gave no answer on a terminal. ${output}`);
  if (node) return ok(`They run in ${bash}, and find Node ${node}.`);
  return { status: 'warning', text: `They run in ${bash}, but find no Node, which most web projects need.` };
}

async function search(scratch: string): Promise<Result> {
  fs.writeFileSync(path.join(scratch, 'found'), '');
  if (!(await listIgnoredToo(scratch)).some((file) => file.endsWith('found')))
    throw new Error('ripgrep lists no files.');
  return ok('ripgrep runs.');
}

async function sandbox(): Promise<Result> {
  const { available, explanation } = await sandboxStatus();
  if (available) return ok(explanation);
  return { status: 'warning', text: `${explanation} Auto mode then needs your consent, or --unconfined.` };
}

async function modelAccess(host: Host, model: string): Promise<Result> {
  const check = await host.models.check(model);
  return { status: check.ok ? 'ok' : 'failed', text: host.withoutApiKey(check.text) };
}

/** It asks the providers of the chosen models, and no others. */
export async function examine(host: Host, version: string): Promise<Finding[]> {
  const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'relevo-doctor-')));
  const { electron, chrome, node } = process.versions;
  const runtime = `Relevo ${version} on Electron ${electron} (Chromium ${chrome}, Node ${node}), ${process.platform} ${process.arch}.`;
  const trials: [string, () => Result | Promise<Result>][] = [
    ['Runtime', () => ok(runtime)],
    ['Data', () => ok(`The database is open in ${host.dataFolder}.`)],
    ['Git', () => gitVersion(scratch)],
    ['Commands', () => commands(scratch, host.dataFolder)],
    ['Search', () => search(scratch)],
    ['Sandbox', sandbox],
    ...modelsInUse(host.settings.current).map((model): (typeof trials)[number] => [
      model,
      () => modelAccess(host, model),
    ]),
  ];
  const findings = await Promise.all(
    trials.map(async ([name, trial]): Promise<Finding> => {
      try {
        return { name, ...(await trial()) };
      } catch (error) {
        return { name, status: 'failed', text: errorMessage(error) };
      }
    }),
  );
  await fs.promises.rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  return findings;
}
