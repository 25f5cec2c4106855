import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { TestProject } from '../test-project';
import { Branch, type Waiting } from './branch';
import { BranchMoves } from './branch-moves';
import { CommitGraph } from './commit-graph';
import { Repository } from './repository';

const RUN = 'relevo/night';
const lines = (changes = {}) =>
  Array.from({ length: 12 }, (_, index) => `${changes[index] ?? `line ${index}`}\n`).join('');

/** A project on the run's branch, which has one commit. */
function setUp(files = {}) {
  const project = new TestProject({
    'app.js': lines(),
    'mine.txt': 'Mine\n',
    '.gitignore': 'out\n',
    ...files,
  });
  const commit = (changes) => (project.write(changes), project.commit('Work'));
  project.git('switch', '-qc', RUN);
  commit({ 'app.js': lines({ 0: 'the run' }), 'new/file.js': 'New\n' });
  const [graph, moves] = [
    new CommitGraph(project.root),
    new BranchMoves(project.root, new Repository(project)),
  ];
  const tip = (branch) => ({ branch, commit: project.git('rev-parse', branch) });
  async function merge() {
    const merged = await graph.merge(tip('main').commit, tip(RUN).commit, 'Merge');
    if ('commit' in merged) await moves.advance(tip('main'), merged.commit, [RUN]);
    return merged;
  }
  const everything = () =>
    ['for-each-ref', 'status -sb --ignored', 'diff', 'diff --cached'].map((args) =>
      project.git(...args.split(' ')),
    );
  return { project, graph, moves, commit, tip, merge, everything };
}

describe('a merge', () => {
  test('fast-forwards, and takes the folder to the base with what is staged and unstaged', async () => {
    const { project, tip, merge } = setUp();
    project.write({ 'mine.txt': 'Staged\n' });
    project.git('add', 'mine.txt');
    project.write({ 'mine.txt': 'Unstaged\n' });
    await merge();
    expect(tip('main').commit).toBe(tip(RUN).commit);
    expect(project.git('status', '-sb')).toBe('## main\nMM mine.txt');
    expect([project.git('show', ':mine.txt'), project.read('mine.txt')]).toEqual(['Staged', 'Unstaged\n']);
  });

  test('gives the tree that git would, whatever the encoding and the mode', async () => {
    const latin1 = (changes) => Buffer.from(lines({ 5: 'café', ...changes }), 'latin1');
    const { project, commit, merge } = setUp({ 'old é.txt': latin1({}) });
    fs.chmodSync(project.at('app.js'), 0o755);
    commit({ 'old é.txt': latin1({ 0: 'the run' }) });
    project.git('switch', '-q', 'main');
    project.remove('mine.txt');
    commit({ 'app.js': lines({ 11: 'a hotfix' }), 'old é.txt': latin1({ 11: 'a hotfix' }) });
    project.git('switch', '-qc', 'by-git');
    project.git('merge', '-q', '--no-edit', RUN);
    project.git('switch', '-q', 'main');
    await merge();
    expect(project.git('log', '-1', '--format=%T %P', 'main')).toBe(
      project.git('log', '-1', '--format=%T %P', 'by-git'),
    );
    expect(project.git('status', '-sb')).toBe('## main');
  });

  test('leaves a folder on a third branch alone', async () => {
    const { project, tip, merge } = setUp();
    project.git('switch', '-qc', 'other', 'main');
    project.write({ 'app.js': 'Mine\n' });
    await merge();
    expect([tip('main').commit, project.git('status', '-sb')]).toEqual([
      tip(RUN).commit,
      '## other\n M app.js',
    ]);
  });

  test('names conflicts, of lines and of a file with a folder', async () => {
    const { project, commit, merge, everything } = setUp();
    project.git('switch', '-q', 'main');
    commit({ 'app.js': lines({ 0: 'a hotfix' }), new: 'A file\n' });
    const before = everything();
    expect(await merge()).toEqual({ conflicts: expect.arrayContaining(['app.js', 'new']) });
    expect(everything()).toEqual(before);
  });

  test.each([
    ['an edit', { 'app.js': lines({ 11: 'mine' }) }, 'app.js'],
    ['a new file', { 'new/file.js': 'Mine\n' }, 'new/file.js'],
    ['an ignored file where a folder comes', { new: 'Mine\n', '.git/info/exclude': 'new\n' }, 'new'],
    [
      'an ignored folder where a file comes',
      { 'new/file.js/a': 'Mine\n', '.git/info/exclude': 'new\n' },
      'new/file.js/a',
    ],
  ])('changes nothing with %s in the way', async (_name, files, named) => {
    const { project, merge, everything } = setUp();
    project.git('switch', '-q', 'main');
    project.write(files);
    const before = everything();
    await expect(merge()).rejects.toThrow(`in the way (${named})`);
    expect([everything(), project.read(named)]).toEqual([before, files[named]]);
  });

  test('changes nothing if the base has moved, or is checked out elsewhere', async () => {
    const { project, moves, tip, merge, everything } = setUp();
    project.git('switch', '-q', 'main');
    const seen = tip('main');
    project.commit('Meanwhile');
    let before = everything();
    await expect(moves.advance(seen, tip(RUN).commit)).rejects.toThrow('but expected');
    expect(everything()).toEqual(before);
    project.git('switch', '-q', RUN);
    project.git('worktree', 'add', '-q', path.join(project.dataFolder, 'elsewhere'), 'main');
    before = everything();
    await expect(merge()).rejects.toThrow(/main is checked out in .*elsewhere/);
    expect(everything()).toEqual(before);
  });
});

describe('a revert', () => {
  test('takes out several commits around a later one, but for the files that are excepted', async () => {
    const { project, graph, commit, tip } = setUp();
    const first = commit({ 'app.js': lines({ 0: 'the run', 5: 'first' }), 'own.js': 'Own\n', notes: '1\n' });
    commit({ 'app.js': lines({ 0: 'the run', 5: 'first', 11: 'later' }), notes: '1\n2\n' });
    const second = commit({ 'own.js': 'Fixed\n', notes: '1\n2\n3\n' });
    const { tree } = (await graph.revert(second, [first, second], ['notes'])) as { tree: string };
    const made = await graph.commit(
      tree,
      second,
      new Map([
        ['list', '[]\n'],
        ['new/file.js', undefined],
      ]),
      'Drop',
    );
    expect(project.git('diff', '--name-status', second, made)).toBe(
      'M\tapp.js\nA\tlist\nD\tnew/file.js\nD\town.js',
    );
    expect(`${project.git('show', `${made}:app.js`)}\n`).toBe(lines({ 0: 'the run', 11: 'later' }));
    expect(tip(RUN).commit).toBe(second);
  });

  test('names the later commit that rests on it, of several that change the file', async () => {
    const { graph, commit, tip } = setUp();
    const dropped = tip(RUN).commit;
    commit({ 'app.js': lines({ 0: 'the run', 5: 'apart' }) });
    const resting = commit({ 'app.js': lines({ 0: 'the run, and more', 5: 'apart' }) });
    const last = commit({ 'app.js': lines({ 0: 'the run, and more', 5: 'apart', 11: 'apart' }) });
    expect(await graph.revert(last, [dropped], [])).toEqual({ conflicts: ['app.js'], laterCommit: resting });
  });

  test('takes paths from a project below the top of its repository', async () => {
    const { project, commit } = setUp({ 'web/list.json': '[]\n' });
    const work = commit({ 'web/list.json': '[1]\n', 'web/page.js': 'New\n' });
    const graph = new CommitGraph(project.at('web'));
    const { tree } = (await graph.revert(work, [work], ['list.json'])) as { tree: string };
    expect(project.git('diff', '--name-status', work, tree)).toBe('D\tweb/page.js');
    const read = (root) => fs.readFileSync(path.join(root, 'list.json'), 'utf8');
    expect(await graph.withJsonFiles('main', ['list.json'], read)).toBe('[]\n');
  });
});

describe('a discard', () => {
  test('keeps the commits through a gc, and the changes of the user, and can be taken back', async () => {
    const { project, moves, tip } = setUp();
    const run = tip(RUN);
    project.write({ 'mine.txt': 'Edited\n' });
    const ref = await moves.discard(run, tip('main'));
    expect([project.git('branch'), project.git('status', '-s'), project.has('new')]).toEqual([
      '* main',
      ' M mine.txt',
      false,
    ]);
    project.git('reflog', 'expire', '--expire=now', '--all');
    project.git('gc', '-q', '--prune=now');
    expect(await moves.discardedRef(RUN, run.commit)).toBe(ref);
    expect([await moves.restore(RUN, ref), tip(RUN)]).toEqual([RUN, run]);
  });

  test('never replaces a branch that has taken the name', async () => {
    const { project, moves, tip } = setUp();
    const run = tip(RUN);
    const ref = await moves.discard(run, tip('main'));
    project.git('branch', RUN);
    expect(tip(await moves.restore(RUN, ref)).commit).toBe(run.commit);
    expect(tip(RUN).commit).toBe(tip('main').commit);
  });

  test('changes nothing where the user has edited what the run made', async () => {
    const { project, moves, tip, everything } = setUp();
    project.write({ 'new/file.js': 'Mine\n' });
    const before = everything();
    await expect(moves.discard(tip(RUN), tip('main'))).rejects.toThrow('in the way (new/file.js)');
    expect(everything()).toEqual(before);
  });
});

test('a folder that waits still follows after the user has been away, and its spare branch goes', async () => {
  const project = new TestProject({ 'app.js': 'Old\n' });
  const from = project.git('rev-parse', 'HEAD');
  project.write({ 'app.js': 'New\n' });
  const to = project.commit('Work');
  project.git('switch', '-qc', RUN, from);
  project.write({ 'app.js': 'Mine\n' });
  const branch = new Branch(RUN, project.root, new Repository(project));
  let waiting: Waiting | undefined;
  await branch.advance(from, to, 'main', (now) => (waiting = now));

  project.git('stash', '-q');
  project.git('switch', '-q', 'main');
  waiting = await branch.catchUp(waiting!);
  project.git('switch', '-q', 'relevo-waiting');
  expect(await branch.catchUp(waiting!)).toBeUndefined();
  expect([project.read('app.js'), project.git('branch')]).toEqual(['New\n', `  main\n* ${RUN}`]);
});
