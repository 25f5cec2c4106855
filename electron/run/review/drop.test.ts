import { expect, test } from 'vitest';
import { entriesOf } from '../../features/entries';
import { ProjectFiles } from '../../features/files/project-files';
import { takeSnapshot } from '../../features/files/snapshot';
import { CommitGraph } from '../../workspace/repository/commit-graph';
import { Repository } from '../../workspace/repository/repository';
import { TestProject } from '../../workspace/test-project';
import { draftDrop } from './drop';
import { itemsOf } from './items';

const NAMES = ['Add', 'Reset', 'Mail'];
const list = (...passing: string[]) =>
  JSON.stringify(NAMES.map((description) => ({ description, passes: passing.includes(description) })));
const check = (feature: string) => ({
  [`.relevo/checks/${feature}.json`]: JSON.stringify({ version: 1, feature, command: 'true' }),
});

function setUp(files = {}) {
  const project = new TestProject({ 'feature_list.json': list(), ...files });
  const graph = new CommitGraph(project.root);
  const sessions: any[] = [];
  const proven: string[] = [];
  function session(name: string, changes: object, { proves = true, ...more } = {} as any) {
    if (proves) proven.push(name);
    const notes = `${project.has('claude-progress.txt') ? project.read('claude-progress.txt') : ''}${name}\n`;
    project.write({
      ...changes,
      ...(proves && check(name)),
      'feature_list.json': list(...proven),
      'claude-progress.txt': notes,
    });
    const keys = [`description:${name}`];
    sessions.push({
      commit: project.commit(name),
      kind: 'coding',
      title: name,
      given: keys,
      gained: proves ? keys : [],
      ...more,
    });
  }
  const since = project.git('rev-parse', 'HEAD');
  async function look() {
    const tip = project.git('rev-parse', 'HEAD');
    const entries = entriesOf(new ProjectFiles(takeSnapshot(project.root)), { features: {} } as any);
    const commits = (await graph.commitsAfter(since, tip)).map((commit) => ({ ...commit, isMerged: false }));
    return { entries, review: { tip, items: itemsOf(commits, sessions, entries) } };
  }
  async function drop(title: string) {
    const seen = await look();
    const item = seen.review.items.find((each) => each.title === title)!;
    project.git(
      'merge',
      '-q',
      '--ff-only',
      await draftDrop({ ...seen, graph, repository: new Repository(project) }, item),
    );
  }
  const outline = async () =>
    (await look()).review.items.map(({ title, commits, features, isDropped }) =>
      [title, commits.length, features[0]?.status, isDropped && 'dropped'].filter(Boolean).join(' '),
    );
  return { project, session, drop, outline };
}

test('a drop takes failed attempts and fixes along, and git can take it back', async () => {
  const { project, session, drop, outline } = setUp();
  session('Add', { 'add.js': 'Half\n' }, { proves: false, given: undefined });
  session('Add', { 'add.js': 'Whole\n' });
  session('Reset', { 'reset.js': 'Reset\n' });
  session('Add', { 'add.js': 'Fixed\n' }, { proves: false, kind: 'mending' });
  session('Mail', {}, { proves: false, result: 'set_aside' });
  expect(await outline()).toEqual(['Add 3 proven', 'Reset 1 proven', 'Mail 1']);

  await drop('Add');
  expect(project.git('ls-files').split('\n')).toEqual([
    '.relevo/checks/Reset.json',
    'claude-progress.txt',
    'feature_list.json',
    'reset.js',
  ]);
  expect(project.read('claude-progress.txt')).toMatch(/^Add\nAdd\nReset[^]*## Dropped: Add/);
  expect(await outline()).toEqual(['Add 3 failing dropped', 'Reset 1 proven', 'Mail 1', 'Drop: Add 1']);
  project.git('revert', '--no-edit', 'HEAD');
  expect((await outline())[0]).toBe('Add 3 proven');
});

test('a drop names the feature that rests on it, and works once that has gone', async () => {
  const { project, session, drop } = setUp(check('Add'));
  session('Add', { 'app.js': 'add\n' });
  session('Reset', { 'app.js': 'add, reset\n' });
  await expect(drop('Add')).rejects.toThrow(
    'The later feature “Reset” rests on it, in app.js, so nothing has changed.',
  );
  await drop('Reset');
  await drop('Add');
  expect([project.has('app.js'), project.read('feature_list.json')]).toEqual([false, list()]);
  expect(project.has('.relevo/checks/Add.json'), 'a check from before the run').toBe(true);
});
