import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Environment } from '../app/environment';
import { TestProject } from '../workspace/test-project';
import { newCheckPath } from './files/project-files';
import { watchProjectFiles } from './files/watch';
import { FAIL, openBook, PASS } from './test-book';
import { rewordingBetween } from './wording';

const LIST = 'feature_list.json';
const CHECK = '.relevo/checks/sort.json';
const TREE = { tree: 'tree' };
const SORTS = {
  description: 'Notes are sorted by date',
  steps: ['Add two', 'The newer is first'],
  passes: true,
};
const MAILS = { description: 'A note can be mailed', steps: ['Press Mail'] };
const PRINTS = { description: 'Printing works', steps: ['Press Print'] };
const checkOf = (feature: string, more = {}) =>
  `// Mine\n${JSON.stringify({ version: 1, feature, command: 'make', ...more }, null, 2)}`;

async function open(first: object = SORTS, check = checkOf(SORTS.description)) {
  const project = new TestProject({ [CHECK]: check }, { git: false });
  const save = (...features: object[]) => project.write({ [LIST]: JSON.stringify(features, null, 2) });
  save(first, MAILS, PRINTS);
  const opened = openBook(project);
  const { book } = opened;
  const [sorts, mails, prints] = book.entries().map(({ key }) => key) as [string, string, string];
  await book.record([{ entry: book.byKey(sorts), verdict: PASS }], TREE, true);
  const shown = (key: string) => [book.byKey(key).status, book.byKey(key).caveat];
  return { ...opened, project, save, shown, sorts, mails, prints };
}

const inPane = (feature: typeof MAILS) => ({
  category: '',
  browser: true,
  description: feature.description,
  steps: feature.steps,
});

/** The same files on a machine that has never seen them. */
function cloneOf(project: TestProject) {
  const clone = new TestProject({}, { git: false });
  fs.cpSync(project.root, clone.root, { recursive: true });
  return openBook(clone).book.entries()[0]!;
}

describe('a feature that is renamed in an editor', () => {
  it.each([
    ['with its steps, while it moves', [PRINTS, { ...MAILS, description: 'Sharing' }, SORTS], 1],
    [
      'with similar words and new steps',
      [{ description: 'A note can be mailed to anyone' }, SORTS, PRINTS],
      0,
    ],
    ['wholly, in its place', [SORTS, { description: 'Sharing' }, PRINTS, { description: 'New' }], 1],
    ['by gaining an id', [SORTS, PRINTS, { id: 7, description: MAILS.description }], 2],
  ])('%s keeps its key, its question and its number in a session', async (_how, list, index) => {
    const { book, project, save, mails } = await open();
    await book.park(mails, 'Which server?');
    book.entries('session');
    save(...list);
    expect(openBook(project).book.entries()[index]).toMatchObject({
      key: mails,
      record: { parked: 'Which server?' },
    });
    expect(book.byNumber(2, 'session').key).toBe(mails);
  });

  it('keeps its check, so that a failure is a regression, and reading writes nothing to the project', async () => {
    const { book, project, save, shown, sorts } = await open();
    for (const description of ['Notes are ordered by date', 'Newest first']) {
      save({ ...SORTS, description }, MAILS, PRINTS);
      expect(book.byKey(sorts)).toMatchObject({ description, saved: { path: CHECK } });
    }
    await book.record([{ entry: book.byKey(sorts), verdict: FAIL }], TREE, false);
    expect([shown(sorts)[0], project.read(CHECK)]).toEqual(['regressed', checkOf(SORTS.description)]);
  });

  it('is known by its check when that was renamed too', async () => {
    const { book, project, save, shown, sorts } = await open();
    project.write({ [CHECK]: checkOf('Order') });
    save(MAILS, PRINTS, { description: 'Order', passes: true });
    expect([book.byKey(sorts).number, shown(sorts)]).toEqual([3, ['proven', undefined]]);
  });

  it('is told from a new feature that takes its old name, and keeps its check’s file', async () => {
    const { book, edits, files, project, save, sorts } = await open();
    const usual = newCheckPath(book.byKey(sorts).feature, files.read());
    fs.renameSync(project.at(CHECK), project.at(usual));
    save({ ...SORTS, description: 'Order' }, MAILS, PRINTS);
    await edits.relinkChecks();
    await book.add([{ category: '', ...SORTS }]);
    const namesake = book.byName(SORTS);
    expect([namesake.number, namesake.saved, namesake.record.latest]).toEqual([4, undefined, undefined]);
    expect(book.byKey(sorts)).toMatchObject({ description: 'Order', saved: { path: usual } });
    expect(newCheckPath(namesake.feature, files.read())).not.toBe(usual);
  });

  it('is not a feature with another id, nor one that replaces it together with its check', async () => {
    const withId = await open({ ...SORTS, id: 1 }, checkOf(SORTS.description, { id: 1 }));
    withId.save({ ...SORTS, id: 2, description: 'Notes are sorted by name' }, MAILS, PRINTS);
    expect(withId.book.entries()[0]).toMatchObject({ key: 'id:2', saved: undefined });

    const { book, project, save, sorts } = await open();
    project.remove(CHECK);
    save({ description: 'Notes are sorted by name' }, MAILS, PRINTS);
    expect(book.entries()[0]!.key).not.toBe(sorts);
  });
});

describe('a new wording', () => {
  it.each([
    [{ description: 'notes are sorted, by date.' }, undefined],
    [{ description: 'Notes are ordered by date' }, false],
    [{ description: 'Notes are not sorted by date' }, true],
    [{ description: 'Notes are sorted by 2 dates' }, true],
    [{ description: 'Notes can be exported' }, true],
    [{ steps: ['Add two', 'The older is first'] }, true],
  ])('%j is a rewrite: %s', (change, isRewrite) => {
    expect(rewordingBetween(SORTS, { ...SORTS, ...change })?.isRewrite).toBe(isRewrite);
  });

  const REWRITTEN = { ...SORTS, description: 'Notes can be exported', steps: ['Press Export'] };
  describe.each([
    ['with no id', {}],
    ['with an id', { id: 1 }],
  ])('%s', (_kind, id) => {
    it.each(['the pane', 'an editor'])('in %s does not count until the user says so', async (where) => {
      const { book, edits, project, save, shown, sorts } = await open(
        { ...SORTS, ...id },
        checkOf(SORTS.description, id),
      );
      if (where === 'the pane') await edits.edit(sorts, inPane(REWRITTEN));
      else save({ ...REWRITTEN, ...id }, MAILS, PRINTS);
      await book.record([{ entry: book.byKey(sorts), verdict: PASS }], TREE, true);
      expect(shown(sorts)).toEqual(['claimed', 'reworded']);
      expect(openBook(project).book.byKey(sorts).rewording?.before.steps).toEqual(SORTS.steps);

      await edits.acceptWording(sorts);
      expect(shown(sorts)).toEqual(['proven', undefined]);
      expect(cloneOf(project)).toMatchObject({ status: 'proven', rewording: undefined });
      expect(project.read(CHECK)).toMatch(/^\/\/ Mine/);
    });
  });

  it('counts meanwhile if it is small, is asked about in a clone too, and is forgotten once undone', async () => {
    const { edits, project, save, shown, sorts } = await open();
    save({ ...SORTS, description: 'Notes are ordered by date' }, MAILS, PRINTS);
    await edits.relinkChecks();
    expect(shown(sorts)).toEqual(['proven', 'reworded']);
    expect(cloneOf(project)).toMatchObject({ status: 'proven', caveat: 'reworded' });
    await edits.edit(sorts, inPane(SORTS));
    expect(shown(sorts)).toEqual(['proven', undefined]);
  });

  it('is not unparked by its old check', async () => {
    const { book, edits, shown, sorts } = await open();
    await edits.edit(sorts, inPane(REWRITTEN));
    await book.park(sorts, 'Which format?');
    await book.record([{ entry: book.byKey(sorts), verdict: PASS }], TREE, true);
    expect(shown(sorts)[0]).toBe('parked');
  });
});

describe('a verdict', () => {
  it('is dropped when the feature was marked as failing during the replay', async () => {
    const { book, edits, shown, sorts } = await open();
    const entry = book.byKey(sorts);
    await edits.reopen(sorts);
    await book.record([{ entry, verdict: PASS }], TREE, true);
    expect([shown(sorts)[0], book.byKey(sorts).record.lastPassed, book.evidenceOf(sorts)]).toEqual([
      'failing',
      undefined,
      {},
    ]);
    expect(edits.filesEditedSince(0)).toEqual([LIST, CHECK]);
  });

  it('reaches a feature that was renamed during the replay', async () => {
    const { book, edits, shown, sorts } = await open();
    const entry = book.byKey(sorts);
    await edits.edit(sorts, inPane({ ...SORTS, description: 'Order' }));
    await book.record([{ entry, verdict: FAIL }], TREE, true);
    expect([shown(sorts)[0], book.byKey(sorts).feature.passes]).toEqual(['regressed', false]);
  });

  it('is missing in a clone, and for a check that has been edited', async () => {
    const { project, shown, sorts } = await open();
    expect([shown(sorts), cloneOf(project).caveat]).toEqual([['proven', undefined], 'unreplayed']);
    project.write({ [CHECK]: checkOf(SORTS.description, { command: 'make all' }) });
    expect(shown(sorts)).toEqual(['proven', 'unreplayed']);
  });

  it('unparks a regression, with its attempts, but not from a replay that only looks', async () => {
    const { book, shown, sorts } = await open();
    await book.record([{ entry: book.byKey(sorts), verdict: FAIL }], TREE, true);
    await book.failAttempt(sorts, 'No luck.', 2);
    expect(shown(sorts)).toEqual(['parked', 'parked_regression']);
    await book.record([{ entry: book.byKey(sorts), verdict: PASS }], TREE, false);
    expect(book.byKey(sorts).record.attempts).toBe(3);
    await book.record([{ entry: book.byKey(sorts), verdict: PASS }], TREE, true);
    expect(book.byKey(sorts)).toMatchObject({ status: 'proven', record: { attempts: 0, parked: undefined } });
  });

  it('holds for the same .env files and secrets, in whichever checkout', () => {
    const digestOf = (files: Record<string, string>, secrets = {}) => {
      const project = new TestProject({}, { git: false });
      for (const [name, text] of Object.entries(files))
        project.write({ [name]: text.replace('ROOT', project.root) });
      return new Environment(project.root, { all: () => secrets }).digest();
    };
    const env = { '.env': 'DB=ROOT/a.db' };
    const digests = [{}, env, { '.env': 'DB=ROOT/b.db' }, { ...env, 'apps/web/.env.local': '' }].map(
      (files) => digestOf(files),
    );
    expect(new Set([...digests, digestOf(env, { KEY: 'a' }), digestOf(env, { KEY: 'b' })]).size).toBe(6);
    expect([digestOf({ '.env/bin/python': '' }), digestOf(env)]).toEqual(['', digests[1]]);
  });
});

describe('putting back a change that Relevo undid', () => {
  it('keeps what was edited, added, moved and removed since', async () => {
    const { book, edits, files, displaced, project, sorts, mails, prints } = await open();
    const mine = [
      SORTS,
      { ...MAILS, description: 'A note can be mailed twice', owner: 'me' },
      PRINTS,
      { description: 'Mine' },
    ];
    await files.guard(async () => project.write({ [LIST]: `// Mine\n${JSON.stringify(mine, null, 2)}` }));
    await edits.edit(mails, inPane({ ...MAILS, steps: ['Press Send'] }));
    await edits.remove(prints);
    await book.add([{ category: '', description: 'From the pane', steps: [] }]);
    await edits.move(mails, 0);
    await edits.reopen(sorts);

    await edits.answerDisplaced(displaced.list()[0]!.id, true);
    expect(book.entries().map(({ feature }) => feature)).toMatchObject([
      { description: 'A note can be mailed twice', steps: ['Press Send'] },
      { description: SORTS.description, passes: false },
      { description: 'Mine' },
      { description: 'From the pane' },
    ]);
    expect(project.read(LIST)).toMatch(/^\/\/ Mine[^]*"owner": "me"/);
    expect([book.entries()[0]!.key, displaced.list()]).toEqual([mails, []]);
  });

  it.each([
    [CHECK, checkOf(SORTS.description, { command: 'true' })],
    [LIST, '[{"description": half'],
  ])('refuses, and loses neither version, where %s cannot be merged', async (file, text) => {
    const { edits, files, displaced, project, sorts } = await open();
    await files.guard(async () => project.write({ [file]: text }));
    await edits.edit(sorts, inPane({ ...SORTS, description: 'Order' }));
    await expect(edits.answerDisplaced(displaced.list()[0]!.id, true)).rejects.toThrow('has changed since');
    expect([project.read(file), displaced.list().length]).toEqual([expect.stringContaining('"Order"'), 1]);
  });
});

it('opens what version 0.1 stored, with every proof and a displaced list', async () => {
  const fixture = path.resolve('e2e/fixtures/released-proof');
  const project = new TestProject({}, { git: false });
  fs.cpSync(path.join(fixture, 'project'), project.root, { recursive: true });
  fs.cpSync(path.join(fixture, 'proof'), project.projectFolder, { recursive: true });
  const { book, edits, displaced } = openBook(project);
  const proven = { status: 'proven', caveat: undefined };
  expect(book.entries()).toMatchObject([proven, proven]);
  expect(book.entries().map(({ key }) => book.evidenceOf(key).latest?.durationMs)).toEqual([14, 17]);

  await edits.move('id:1', 1);
  await edits.answerDisplaced(displaced.list()[0]!.id, true);
  expect(book.entries().map(({ feature }) => feature.steps)).toEqual([
    ['Run greet with a name'],
    ['Run sum'],
  ]);
});

it('notices a check that is saved in place, also in a folder that came later', async () => {
  const project = new TestProject({ [LIST]: '[]' }, { git: false });
  const listener = vi.fn<() => void>();
  const watch = watchProjectFiles(project.root, project.at(LIST), listener);
  onTestFinished(() => watch[Symbol.dispose]());
  // The poll tells once of each path that is missing.
  await vi.waitFor(() => expect(listener).toHaveBeenCalledTimes(3));
  for (const text of ['{}', '{ }']) {
    listener.mockClear();
    project.write({ [CHECK]: text });
    await vi.waitFor(() => expect(listener).toHaveBeenCalled(), 4000);
  }
});
