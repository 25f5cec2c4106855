import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { undo } from '../sessions/undo';
import { Checkpoints } from './checkpoints/checkpoints';
import { SecretValues } from './files/secret-values';
import { LossGuard } from './loss-guard';
import { TestProject } from './test-project';

const ENV = 'API_TOKEN=t0ken-of-the-user\n';

function open() {
  const p = new TestProject({ 'a.txt': 'a\n', '.gitignore': '.env\n', '.env': ENV, 'api/.env': ENV });
  fs.chmodSync(p.at('.env'), 0o600);
  for (const setting of ['user.name', 'user.email']) p.git('config', setting, 'test');
  p.git('switch', '-q', '-c', 'precious');
  p.write({ 'only-here.txt': 'Precious\n' });
  p.commit('Only on the branch');
  p.git('switch', '-q', 'main');
  p.commit('Second commit');
  p.git('tag', '-a', 'v1', '-m', 'One');
  for (const text of ['older', 'newer']) {
    p.write({ 'a.txt': text });
    p.git('stash', '-q', '-m', text);
  }
  const checkpoints = new Checkpoints(p);
  const parts = {
    root: p.root,
    projectFolder: p.projectFolder,
    checkpoints,
    secretValues: new SecretValues(p.root),
  };
  const guard = new LossGuard(parts);
  onTestFinished(() => guard[Symbol.dispose]());
  async function run(command: string, work = () => void execSync(command, { cwd: p.root, stdio: 'pipe' })) {
    await guard.around(command, async () => work());
    return guard.takeNotice();
  }
  const state = () => [
    p.git('for-each-ref'),
    p.git('stash', 'list'),
    p.git('show', 'precious:only-here.txt'),
  ];
  return { p, checkpoints, parts, run, state };
}

test.each([
  ['git stash clear; git branch -D precious; git tag -d v1', /stash .*newer.*older.*branch precious, tag v1/],
  ['git stash drop -q "stash@{1}"', /stash .*older/],
  ['git reset -q --hard HEAD~', /branch main/],
  ['git commit -q --amend --allow-empty -m Reworded', /branch main/],
  ['git tag -f v1 precious', /tag v1/],
  ['git branch -D precious; git reflog expire --expire=now --all; git gc -q --prune=now', /branch precious/],
  ['rm -rf .git', /the git folder/],
  ['rm -rf .git/objects/*', /the git folder/],
  ['rm -rf .git; git init -q -b main', /branch main, branch precious/],
])('puts back what `%s` destroys', async (command, told) => {
  const { p, run, state } = open();
  const before = state();
  expect(await run(command)).toMatch(told);
  expect(state()).toEqual(before);
  expect(() => p.git('fsck')).not.toThrow();
});

test('lets the agent commit, pack, and take back what is its own', async () => {
  const { p, run } = open();
  const commands = [
    'echo b > b.txt; git add .; git commit -q -m Mine',
    'git commit -q --amend -m "Mine, reworded"',
    'git branch scratch; echo c > a.txt; git stash -q; echo KEY=0123456789 > .env.test',
    'git stash pop -q; git branch -D scratch; rm .env.test',
    'git gc -q; echo PORT=1 >> .env',
  ];
  for (const command of commands) expect(await run(command), command).toBeUndefined();
  expect(p.git('log', '-1', '--format=%s')).toBe('Mine, reworded');

  p.commit('The user goes on');
  expect(await run('git reset -q --hard HEAD~')).toContain('branch main');
  await run('git status; sleep 7', () => {
    p.git('branch', 'meanwhile');
    p.write({ 'meanwhile.txt': '' });
    p.commit('The user goes on meanwhile');
  });
  expect(await run('git branch -D meanwhile; git reset -q --hard HEAD~')).toContain(
    'branch main, branch meanwhile',
  );
  expect(p.git('diff', '--cached')).toBe('');
});

test('puts secret files back, with their modes, and that can be undone', async () => {
  const { p, checkpoints, run } = open();
  expect(await run('git clean -fdxq')).toMatch(/put back.*\.env, api\/\.env/);
  expect([p.read('.env'), p.read('api/.env'), fs.statSync(p.at('.env')).mode & 0o777]).toEqual([
    ENV,
    ENV,
    0o600,
  ]);
  expect(await run('echo API_TOKEN=change-me > .env')).toMatch(/put back.*\.env/);
  expect(p.read('.env')).toBe(ENV);
  await undo({ root: p.root, checkpoints }, checkpoints.history.list()[0]!);
  expect(p.read('.env')).toBe('API_TOKEN=change-me\n');
});

test('leaves what the user may have done meanwhile, and keeps the way back', async () => {
  const { p, checkpoints, run, state } = open();
  const before = state();
  const told = await run('git diff --stat; node --env-file=.env test.js', () => {
    p.git('branch', '-D', 'precious');
    p.write({ '.env': 'API_TOKEN=a-n3w-token\n' });
  });
  expect(told).toMatch(/^Removed or rewritten while a command ran: branch precious, \.env/);
  expect([p.git('branch', '--list', 'precious'), p.read('.env')]).toEqual(['', 'API_TOKEN=a-n3w-token\n']);
  for (const entry of checkpoints.history.list()) await undo({ root: p.root, checkpoints }, entry);
  expect([state(), p.read('.env')]).toEqual([before, ENV]);
});

test('keeps the other ignored files that git clean removes within reach', async () => {
  const { p, checkpoints, run } = open();
  p.write({ '.git/info/exclude': 'data\n', 'data/dev.sqlite': 'Rows' });
  await checkpoints.take();
  expect(await run('git clean -fdx')).toMatch(/Removed or rewritten while a command ran: data\/dev.sqlite\./);
  await undo({ root: p.root, checkpoints }, checkpoints.history.list()[0]!);
  expect(p.read('data/dev.sqlite')).toBe('Rows');
});

test('puts back what a command destroyed before a crash, but not while its process lives', async () => {
  const { p, parts, state } = open();
  const before = state();
  const [crashed, next] = [new LossGuard(parts), new LossGuard(parts)];
  const command = 'git clean -fdxq; git stash clear; git branch -D precious';
  await new Promise(
    (begun) =>
      void crashed.around(command, () => new Promise(() => begun(execSync(command, { cwd: p.root })))),
  );
  await next.recover();
  expect(p.has('.env')).toBe(false);
  crashed[Symbol.dispose]();
  await next.recover();
  expect([state(), p.read('.env'), next.takeNotice()]).toEqual([
    before,
    ENV,
    expect.stringContaining('branch precious'),
  ]);
});
