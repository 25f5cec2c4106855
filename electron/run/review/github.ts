// Reaches the remote with the user's own git and gh, and so with their credentials and their hooks.
import { execFile } from 'node:child_process';
import { type Environment, NEVER_WAIT } from '../../shell/environment';
import { SetupError } from '../../support/setup-error';
import { lookUp } from '../../workspace/git/git-facts';
import { safeGit } from '../../workspace/git/safe-git';
import type { Tip } from '../../workspace/repository/branch-moves';

const NEEDS_SIGN_IN_STATUS = 4;
const MAX_QUOTED_CHARACTERS = 1500;

export interface Remote {
  name: string;
  /** With several, gh has to be told which one is meant. */
  url?: string;
}

/** The one that `base` is pushed to or follows, or else `origin`, or else the only one. */
export async function remoteOf(root: string, base: string): Promise<Remote> {
  const git = safeGit(root);
  const names = (await lookUp(git, ['remote']))?.split('\n') ?? [];
  const setting = (key: string): Promise<string | undefined> => lookUp(git, ['config', '--get', key]);
  const keys = [`branch.${base}.pushRemote`, 'remote.pushDefault', `branch.${base}.remote`];
  const wanted = [
    ...(await Promise.all(keys.map(setting))),
    'origin',
    names.length === 1 ? names[0] : undefined,
  ];
  const name = wanted.find((each) => each && names.includes(each));
  if (name) return { name, url: names.length > 1 ? await setting(`remote.${name}.url`) : undefined };
  throw new SetupError(
    names.length > 0
      ? `It is not clear which remote is meant: ${names.join(', ')}. Choose one with \`git config remote.pushDefault NAME\`.`
      : 'This repository has no remote to push to. Add one with `git remote add origin URL` or `gh repo create --source .`, or merge the branch here.',
  );
}

/** How many commits up to `commit` the remote is not known to have. */
export async function countUnpushed(root: string, remote: Remote, commit: string): Promise<number> {
  return Number(await safeGit(root)(['rev-list', '--count', commit, '--not', `--remotes=${remote.name}`]));
}

interface Request {
  root: string;
  remote: Remote;
  tip: Tip;
  base: string;
  title: string;
  body: string;
  env: Environment;
  signal: AbortSignal;
  show(text: string): void;
}

interface Exit {
  /** The exit status, or the name of a system error. */
  code?: number | string | null;
  stdout: string;
  /** The end of what it gave as the cause. */
  message: string;
}

function execute(
  { root, env, signal, remote }: Request,
  program: string,
  args: string[],
  input = '',
): Promise<Exit> {
  const own = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', NO_COLOR: '1', GH_REPO: remote.url };
  const options = { cwd: root, signal, maxBuffer: Infinity, env: { ...env, ...NEVER_WAIT, ...own } };
  const { promise, resolve, reject } = Promise.withResolvers<Exit>();
  const child = execFile(program, args, options, (error, stdout, stderr) => {
    const message = (stderr.trim() || stdout.trim() || error?.message || '').slice(-MAX_QUOTED_CHARACTERS);
    if (signal.aborted) reject(new Error('Stopped.'));
    else resolve({ code: error ? error.code : 0, stdout: stdout.trim(), message });
  });
  // A program that fails at once never reads its input.
  child.stdin?.on('error', () => undefined).end(input);
  return promise;
}

/** Asks gh first, so that nothing is pushed for a pull request that could not be opened. It never forces a push. */
export async function openPullRequest(request: Request): Promise<{ url: string; isNew: boolean }> {
  const { remote, tip, base, title, body } = request;
  const branches = [`--head=${tip.branch}`, `--base=${base}`];
  request.show('Asking GitHub');
  const open = await execute(request, 'gh', ['pr', 'list', ...branches, '--json=url', '--jq=.[0].url // ""']);
  if (open.code === 'ENOENT')
    throw new SetupError(
      'GitHub’s `gh` is not installed, so nothing was pushed. Install it from cli.github.com, and run `gh auth login`.',
    );
  if (open.code === NEEDS_SIGN_IN_STATUS)
    throw new SetupError(
      '`gh` is not signed in, so nothing was pushed. Run `gh auth login` in a terminal, and try again.',
    );
  if (open.code !== 0)
    throw new SetupError(
      `\`gh\` could not read the repository, so nothing was pushed. \`gh auth status\` shows whom it acts as.\n${open.message}`,
    );

  request.show(`Pushing to ${remote.name}`);
  const refspec = `${tip.commit}:refs/heads/${tip.branch}`;
  const pushed = await execute(request, 'git', [
    'push',
    '--quiet',
    '--no-follow-tags',
    '--',
    remote.name,
    refspec,
  ]);
  if (pushed.code !== 0)
    throw new SetupError(
      `The push to ${remote.name} failed. Try \`git push ${remote.name} ${tip.branch}\` in a terminal.\n${pushed.message}`,
    );
  if (open.stdout) return { url: open.stdout, isNew: false };

  request.show('Opening the pull request');
  const made = await execute(
    request,
    'gh',
    ['pr', 'create', ...branches, `--title=${title}`, '--body-file=-'],
    body,
  );
  if (made.code !== 0)
    throw new SetupError(
      `The branch is on ${remote.name}, but \`gh\` opened no pull request. You can try again.\n${made.message}`,
    );
  return { url: made.stdout.split('\n').at(-1) ?? '', isNew: true };
}
