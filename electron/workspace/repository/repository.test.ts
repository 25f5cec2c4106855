import fs from 'node:fs';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Checkpoints } from '../checkpoints/checkpoints';
import { TestProject } from '../test-project';
import { Workspace } from '../workspace';
import { Repository } from './repository';

const poem = (first: string, last: string) => `${first}\n2\n3\n4\n5\n6\n${last}\n`;
const filesOf = (p: TestProject, commit = 'HEAD') =>
  p.git('ls-tree', '-r', '--name-only', commit).split('\n');

beforeEach(() => {
  for (const name of ['HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, '/nonexistent');
  for (const name of ['AUTHOR_NAME', 'AUTHOR_EMAIL', 'COMMITTER_NAME', 'COMMITTER_EMAIL'])
    vi.stubEnv(`GIT_${name}`, undefined);
});
afterEach(() => vi.unstubAllEnvs());

it('starts a repository and commits with no identity, but never secrets, databases or dependencies', async () => {
  const p = new TestProject({}, { git: false });
  const repository = new Repository(p);
  expect([await repository.init(), await repository.init(), await repository.log(5)]).toEqual([
    true,
    false,
    [],
  ]);
  const earlier = await repository.recordEarlierChanges();
  p.write({
    'app.js': 'a\n',
    '.env': 'A=1',
    '.env.example': 'A=',
    'app.db': '',
    store: 'SQLite format 3\0',
    'node_modules/m/i.js': '',
    'leak.js': 'sk_live_0123456789',
  });
  p.git('init', '-q', 'nested');
  const message = '--amend $(touch m) \u001b[2J\n\n# Body';
  const { commit, leftOut } = await repository.commit({
    message,
    earlier,
    secrets: ['sk_live_0123456789'],
  });
  expect(filesOf(p)).toEqual(['.env.example', 'app.js']);
  expect(leftOut.map((entry) => entry.path)).toEqual(['.env', 'leak.js', 'nested/', 'store']);
  expect(p.git('log', '--format=%an|%B')).toBe('Relevo|--amend $(touch m) [2J\n\n# Body');
  expect(p.git('status', '--porcelain', '--untracked-files=no')).toBe('');
  expect((await repository.changesOf(commit!)).map((change) => change.path)).toEqual([
    '.env.example',
    'app.js',
  ]);
  expect(await repository.patchOf(commit!, 'app.js')).toContain('+a');
  expect((await repository.commit({ message, only: ['app.js'] })).commit).toBeUndefined();
});

it("commits the session's work around the user's earlier changes, on a branch of its own", async () => {
  const p = new TestProject({
    'app/apart.txt': poem('1', '7'),
    'app/same.txt': 'x\n',
    'app/old.txt': '',
    'app/.gitignore': 'data/',
    'lib/b.txt': '',
  });
  p.git('config', 'user.name', 'Test');
  p.git('branch', 'relevo/run');
  p.write({
    'app/apart.txt': poem('user', '7'),
    'app/same.txt': 'user\n',
    'app/staged.txt': '',
    'app/idea.txt': '',
    'app/data/x.csv': '',
    'lib/b.txt': 'user',
  });
  p.git('add', 'app/staged.txt');
  const repository = new Repository(p.subfolder('app'));
  const start = (await repository.head()).commit!;
  expect([await repository.init(), await repository.startBranch('relevo/run')]).toEqual([
    false,
    'relevo/run-2',
  ]);
  const earlier = await repository.recordEarlierChanges();
  p.write({
    'app/apart.txt': poem('user', 'agent'),
    'app/same.txt': 'agent\n',
    'app/new.txt': '',
    'app/.gitignore': '',
  });
  p.remove('app/old.txt');
  const { leftOut } = await repository.commit({ message: 'Work', earlier });
  expect(p.git('show', '--name-status', '--no-renames', '--format=%an')).toBe(
    'Test\n\nM\tapp/.gitignore\nM\tapp/apart.txt\nA\tapp/new.txt\nD\tapp/old.txt',
  );
  expect([p.git('show', 'HEAD:app/apart.txt'), p.read('app/apart.txt')]).toEqual([
    poem('1', 'agent').trimEnd(),
    poem('user', 'agent'),
  ]);
  expect(leftOut.map((entry) => entry.path)).toEqual(['same.txt']);
  expect(p.git('status', '--porcelain')).toBe(
    ' M app/apart.txt\n M app/same.txt\nA  app/staged.txt\n M lib/b.txt\n?? app/data/\n?? app/idea.txt',
  );
  expect([
    p.git('rev-parse', 'main'),
    (await repository.commitsSince(start)).map((commit) => commit.subject),
  ]).toEqual([start, ['Work']]);
});

it("sets broken work aside, and keeps the notes, ignored files and the user's changes", async () => {
  const p = new TestProject({
    'app.js': 'good',
    'mine.txt': 'old',
    'gone.txt': 'g',
    'notes.txt': '1',
    '.gitignore': 'data/',
  });
  p.write({ 'mine.txt': 'user', 'idea.txt': 'user', 'data/x.csv': 'user' });
  const repository = new Repository(p);
  const good = p.git('rev-parse', 'HEAD');
  const earlier = await repository.recordEarlierChanges();
  p.write({ '.gitignore': '', 'src/half.js': 'half', '.env': 'A=1' });
  p.commit('The agent commits everything');
  p.write({ 'app.js': 'broken', 'mine.txt': 'agent', 'notes.txt': '2' });
  p.remove('gone.txt');
  p.remove('idea.txt');
  const { branch } = await repository.rollBack({
    good,
    earlier,
    branch: 'relevo/set-aside',
    message: 'Broken',
    keep: ['notes.txt'],
  });
  expect([
    p.git('show', `${branch}:app.js`),
    p.git('show', `${branch}:src/half.js`),
    p.git('rev-parse', 'HEAD'),
  ]).toEqual(['broken', 'half', good]);
  expect(
    ['app.js', 'gone.txt', 'notes.txt', 'mine.txt', 'idea.txt', 'data/x.csv'].map((file) => p.read(file)),
  ).toEqual(['good', 'g', '2', 'user', 'user', 'user']);
  expect(p.git('status', '--porcelain')).toBe(' M mine.txt\n M notes.txt\n?? .env\n?? idea.txt');
});

it('shows and discards uncommitted changes without touching the index', async () => {
  const p = new TestProject({ 'app/a.txt': 'one\n', 'app/b.txt': 'b\n', 'other.txt': '' });
  p.write({ 'app/a.txt': 'two\n', 'app/*.txt': 'new\n', 'app/node_modules/m.js': '', 'other.txt': 'x' });
  p.remove('app/b.txt');
  const index = p.read('.git/index', 'hex');
  const repository = new Repository(p.subfolder('app'));
  const changes = await repository.uncommitted();
  expect(changes.map(({ path, status }) => `${status} ${path}`)).toEqual([
    'added *.txt',
    'modified a.txt',
    'deleted b.txt',
  ]);
  expect(await repository.uncommittedPatch('*.txt')).toMatch(/@@\n\+new\n$/);
  expect(await repository.uncommittedPatch('a.txt')).toMatch(/-one\n\+two/);
  for (const change of changes) await repository.discard(change.path);
  expect([await repository.uncommitted(), p.read('.git/index', 'hex')]).toEqual([[], index]);
});

it('gives an ignored subfolder a repository of its own, and refuses to commit during a merge', async () => {
  const p = new TestProject({ '.gitignore': 'scratch/', 'scratch/a.txt': '' });
  expect([await new Repository(p.subfolder('scratch')).init(), p.has('scratch/.git')]).toEqual([true, true]);
  p.write({ '.git/MERGE_HEAD': p.git('rev-parse', 'HEAD') });
  await expect(new Repository(p).commit({ message: 'x' })).rejects.toThrow(/middle of a merge/);
});

it("runs none of the repository's code, whatever is done with it", async () => {
  const p = new TestProject(
    {
      '.gitattributes': '*.enc filter=Crypt\n*.txt diff=fancy',
      'a.txt': '1',
      'b.enc': '1',
      'sub/c.txt': '1',
    },
    { git: false },
  );
  for (const folder of ['sub', '.']) {
    p.git('-C', folder, 'init', '-q', '-b', 'main');
    p.git('-C', folder, 'add', '-A');
    p.git('-C', folder, 'commit', '-q', '-m', 'Start');
  }
  const good = p.git('rev-parse', 'HEAD');
  const hooks = ['pre-commit', 'post-commit', 'post-checkout', 'post-index-change', 'reference-transaction'];
  const programs = ['../program', ...hooks.map((name) => `.git/hooks/${name}`)];
  for (const file of programs) {
    p.write({ [file]: `#!/bin/sh\ntouch '${p.at('../ran')}'\n` });
    fs.chmodSync(p.at(file), 0o755);
  }
  const program = p.at('../program');
  p.write({
    '.git/extra': `[filter "Crypt"]\nclean=${program}\nsmudge=${program}\nprocess=${program}\nrequired=true\n`,
    'sub/.git/info/attributes': '* filter=inner',
  });
  p.git('-C', 'sub', 'config', 'filter.inner.clean', program);
  const keys = [
    'core.fsmonitor',
    'core.pager',
    'diff.external',
    'diff.fancy.textconv',
    'diff.fancy.command',
    'gpg.program',
  ];
  for (const key of keys) p.git('config', key, program);
  for (const key of ['commit.gpgSign', 'log.showSignature', 'status.submoduleSummary'])
    p.git('config', key, 'true');
  p.git('config', 'include.path', 'extra');

  const [repository, checkpoints] = [new Repository(p), new Checkpoints(p)];
  await repository.startBranch('relevo/run');
  const [earlier, checkpoint] = [await repository.recordEarlierChanges(), await checkpoints.take()];
  p.write({ 'a.txt': '2', 'b.enc': '2', 'sub/c.txt': '2' });
  expect((await new Workspace(p).describe()).text).toContain(' M b.enc');
  expect(await repository.uncommitted()).toHaveLength(2);
  expect(await repository.uncommittedPatch('a.txt')).toContain('+2');
  const { commit, leftOut } = await repository.commit({ message: 'Work', earlier });
  expect(leftOut).toEqual([{ path: 'b.enc', reason: expect.stringContaining('filter') }]);
  expect(await repository.patchOf(commit!, 'a.txt')).toContain('+2');
  await repository.rollBack({ good, earlier, branch: 'aside', message: 'Aside', keep: [] });
  await expect(repository.discard('b.enc')).rejects.toThrow(/filter/);
  await checkpoints.restore(checkpoint);
  expect([p.read('b.enc'), p.has('../ran')]).toEqual(['1', false]);
  p.git('branch', 'plain');
  expect(p.has('../ran'), 'plain git does run it').toBe(true);
});
