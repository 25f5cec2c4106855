import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { simpleGit } from 'simple-git';
import { errorMessage } from '#shared/error-message';
import { extendedPath } from '../../shell/environment';

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
}

/** Gives the command's output, or throws with git's own message. */
export type Git = (args: string[], options?: GitOptions) => Promise<string>;

const SAFE_SETTINGS = [
  'core.fsmonitor=false',
  // A file can hold no hooks. On Windows, git-lfs takes /dev/null for a folder to make in the project.
  `core.hooksPath=${process.execPath}`,
  // Windows stops at 260 characters, which a worktree in the data folder soon reaches.
  'core.longpaths=true',
  'core.quotePath=false',
  'core.safecrlf=false',
  'commit.gpgSign=false',
  'log.showSignature=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'color.ui=false',
];

const SAFE_ENVIRONMENT = {
  // A partial clone fetches missing objects through a transport that its configuration chooses.
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_NO_LAZY_FETCH: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  // simple-git waits 50 ms after a command that prints nothing. With this, every command prints a line.
  GIT_TRACE: '2',
  LC_ALL: 'C',
};
const TRACE_LINE = /^\d\d:\d\d:\d\d\.\d+ .*\n/gm;
const INHERITED_VARIABLE =
  /^(PATH|PATHEXT|HOME|HOMEDRIVE|HOMEPATH|USERPROFILE|XDG_CONFIG_HOME|SYSTEMROOT|TMPDIR|TEMP|TMP|TZ|DEVELOPER_DIR|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/i;

/** A submodule has a configuration of its own, so git must not look inside one. */
const NO_SUBMODULES = '--ignore-submodules=all';
const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--no-color', NO_SUBMODULES];
const SAFE_FLAGS: Record<string, string[]> = {
  status: [NO_SUBMODULES],
  diff: PLAIN_DIFF,
  'diff-files': PLAIN_DIFF,
  'diff-index': PLAIN_DIFF,
  'diff-tree': PLAIN_DIFF,
  log: PLAIN_DIFF,
  show: PLAIN_DIFF,
};

/** These reach no filter or hook as Relevo uses them, which saves reading the configuration first. */
const INERT_COMMANDS = new Set([
  'ls-files',
  'ls-tree',
  'log',
  'rev-parse',
  'rev-list',
  'for-each-ref',
  'var',
]);

/** simple-git's own 50 ms can cut output short, and with no limit it keeps a promise for every command, for good. */
const LAST_OUTPUT_LIMIT_MS = 5 * 60_000;
const LOCK_LIMIT_MS = 30_000;
const LOCK_POLL_MS = 200;
/** git has no exit code for this. It takes its locks before it changes anything, so the command can be repeated. */
const LOCK_IS_TAKEN = /Unable to create '(.+\.lock)': File exists/;

/** Waits for a lock that another git holds, such as an editor's on the index. */
async function spawnGit(...command: Parameters<typeof spawnOnce>): Promise<string> {
  const endMs = Date.now() + LOCK_LIMIT_MS;
  for (;;) {
    try {
      return await spawnOnce(...command);
    } catch (error) {
      const lock = LOCK_IS_TAKEN.exec(errorMessage(error))?.[1];
      if (!lock) throw error;
      if (Date.now() > endMs) {
        const advice = 'Wait for it to finish or, if none is running, remove that file.';
        throw new Error(`Another git holds ${lock}. ${advice}`, { cause: error });
      }
      await sleep(LOCK_POLL_MS);
    }
  }
}

async function spawnOnce(
  folder: string,
  settings: string[],
  args: string[],
  options: GitOptions,
): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), ...SAFE_ENVIRONMENT, ...options.env };
  const config = [...SAFE_SETTINGS, ...settings];
  const [command = '', ...rest] = args;
  const git = simpleGit({
    // Never start in the project: Windows looks for git.exe in the current folder first.
    baseDir: path.dirname(process.execPath),
    config,
    allowConfig: config.map((setting) => setting.slice(0, setting.indexOf('='))),
    allowEnvironment: Object.keys(env),
    unsafe: { allowUnsafeConfigPaths: true },
    completion: { onClose: true, onExit: LAST_OUTPUT_LIMIT_MS },
    input: () => options.input,
  });
  try {
    return await git
      .env(env)
      .raw(['-C', folder, '--no-pager', command, ...(SAFE_FLAGS[command] ?? []), ...rest]);
  } catch (error) {
    const message = errorMessage(error).replace(TRACE_LINE, '').trim();
    const isMissing = message.includes('spawn git ENOENT');
    throw new Error(
      isMissing ? 'git is not installed. Install it, then try again.' : `git ${command}: ${message}`,
      {
        cause: error,
      },
    );
  }
}

type Setting = { scope: string; key: string };

async function listSettings(folder: string, env?: Record<string, string>): Promise<Setting[]> {
  const listing = await spawnGit(folder, [], ['config', '--list', '--show-scope', '--name-only', '-z'], {
    env,
  });
  return Array.from(listing.matchAll(/([^\0]*)\0([^\0]*)\0/g), ([, scope = '', key = '']) => ({
    scope,
    key,
  }));
}

/** The filters and hooks that the repository itself defines, such as `filter.crypt`. The user's global ones are not its code. */
export async function repositoryPrograms(folder: string): Promise<string[]> {
  return programsAmong(await listSettings(folder));
}

function programsAmong(settings: Setting[]): string[] {
  const programs = new Set<string>();
  for (const { scope, key } of settings) {
    if (scope !== 'local' && scope !== 'worktree') continue;
    if (/^(filter|hook)\..*\./s.test(key)) programs.add(key.slice(0, key.lastIndexOf('.')));
    if (/^lfs\.(extension|customtransfer)\./.test(key)) programs.add('filter.lfs');
  }
  return [...programs];
}

function settingsThatDisable(program: string): string[] {
  if (program.includes('=')) throw new Error(`The repository's "${program}" setting cannot be turned off.`);
  const settings = program.startsWith('hook.')
    ? ['enabled=false']
    : ['clean=', 'smudge=', 'process=', 'required=false'];
  return settings.map((setting) => `${program}.${setting}`);
}

/** git in `folder`, running none of the repository's code: no monitor, hook, filter, diff driver, pager or transport. */
export function safeGit(folder: string): Git {
  return async (args, options = {}) => {
    const settings = INERT_COMMANDS.has(args[0] ?? '') ? [] : await listSettings(folder, options.env);
    // From the Dock, only the login shell knows where the user's filters, such as git-lfs, are installed.
    const hasFilters = settings.some(({ key }) => key.startsWith('filter.'));
    const env = { ...(hasFilters && (await extendedPath())), ...options.env };
    return spawnGit(folder, programsAmong(settings).flatMap(settingsThatDisable), args, { ...options, env });
  };
}

/** git with a directory of Relevo's own, whose configuration needs no vetting, and `folder` as its work tree. */
export function privateGit(folder: string, gitFolder: string): Git {
  const env = {
    GIT_DIR: gitFolder,
    GIT_WORK_TREE: folder,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  return (args, options = {}) => spawnGit(folder, [], args, { ...options, env: { ...env, ...options.env } });
}

/** The same git, on another index file. */
export function withIndex(git: Git, indexFile: string): Git {
  return (args, options) => git(args, { ...options, env: { ...options?.env, GIT_INDEX_FILE: indexFile } });
}

export function splitNul(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

/** Runs a command that takes `-z --stdin` on these records, unless there are none. */
export async function feed(git: Git, args: string[], records: string[]): Promise<string> {
  return records.length > 0 ? git(args, { input: `${records.join('\0')}\0` }) : '';
}
