import { describe, expect, it } from 'vitest';
import { parseFeatureList } from '../features/files/feature-list';
import { Identities } from '../features/state/identities';
import { openBook } from '../features/test-book';
import { TestProject } from '../workspace/test-project';
import { mergeList } from './merge-list';

const A = { description: 'Adds', steps: ['Press Add'], passes: false };
const B = { description: 'Resets', steps: ['Press Reset'], passes: false };
const C = { description: 'Mails', steps: ['Press Mail'], passes: false };
const proven = (feature: object) => ({ ...feature, passes: true });
const textOf = (features?: object[]) => features && JSON.stringify(features, null, 2);

function merge(
  base?: object[],
  session?: object[],
  head?: object[],
  project = new TestProject({}, { git: false }),
) {
  const identities = new Identities(project.at('lane'), project.projectFolder);
  const { text, changed } = mergeList(
    { base: textOf(base), session: textOf(session), head: textOf(head) },
    identities,
  );
  const list = text && parseFeatureList(text).map(({ description, passes }) => `${description}: ${passes}`);
  return { text, list, changed };
}

describe('merging the list', () => {
  it('takes each side’s proofs, in the head’s order', () => {
    expect(merge([A, B], [proven(A), B], [proven(B), C, A])).toMatchObject({
      list: ['Resets: true', 'Mails: false', 'Adds: true'],
      changed: ['description:Adds'],
    });
  });

  it('leaves the head’s text as it is but for passes', () => {
    const head = `\uFEFF// Mine\r\n{"features": [{"description": "Adds", "passes": false, "owner": "me"},]}`;
    const identities = new Identities(new TestProject({}, { git: false }).projectFolder);
    const { text } = mergeList({ base: textOf([A]), session: textOf([proven(A)]), head }, identities);
    expect(text).toBe(head.replace('false', 'true'));
  });

  it('appends what the session added, whole and once', () => {
    const { list, text, changed } = merge([A], [A, proven({ ...B, browser: false }), C], [A, C]);
    expect([list, changed]).toEqual([
      ['Adds: false', 'Mails: false', 'Resets: true'],
      ['description:Resets'],
    ]);
    expect(text).toContain('"browser": false');
  });

  it('does not bring back what the user removed, nor undo “Mark as failing”', () => {
    expect(merge([proven(A), B], [proven(A), proven(B)], [A])).toMatchObject({
      list: ['Adds: false'],
      changed: [],
    });
  });

  it('carries a proof and a regression over to the new names', () => {
    const head = [{ ...B, description: 'Starts over' }, proven({ ...A, id: 1 })];
    expect(merge([proven(A), B], [A, proven(B)], head)).toMatchObject({
      list: ['Starts over: true', 'Adds: false'],
      changed: ['description:Adds', 'description:Resets'],
    });
  });

  it('goes by what the user did in the pane, where the texts alone would mislead', async () => {
    const project = new TestProject({ 'feature_list.json': textOf([A, B])! }, { git: false });
    const { book, edits } = openBook(project);
    await edits.edit('description:Adds', { category: '', browser: true, description: 'Counts', steps: [] });
    await edits.remove('description:Resets');
    await book.add([{ category: '', description: 'Prints', steps: B.steps }]);
    const head = book.entries().map(({ feature }) => feature);
    expect(merge([A, B], [proven(A), proven(B)], head, project).list).toEqual([
      'Counts: true',
      'Prints: false',
    ]);
  });

  it('starts a list, and makes none where there is none', () => {
    expect(merge(undefined, [A]).list).toEqual(['Adds: false']);
    expect(merge()).toEqual({ changed: [] });
  });
});
