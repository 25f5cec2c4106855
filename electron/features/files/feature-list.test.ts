import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  appendFeatures,
  EMPTY_LIST,
  moveFeature,
  parseFeatureList,
  removeFeature,
  setFields,
} from './feature-list';
import { ProjectFiles } from './project-files';

const AS_SAVED = [
  '\uFEFF// Most important first',
  '[',
  '\t{ "id": 7, "description": "Signs in", "passes" : "false", "owner": {"passes": false} },',
  '\t/* ask about this one */',
  '\t{',
  '\t\t"description": "Says \\"passes\\": false, café",',
  '\t\t"weight": 1.50,',
  '\t},',
  ']',
].join('\r\n');

const BEFORE_LIST =
  '\uFEFF{\r\n  "project": "Shop", // ours\r\n  "rules": {"features": [1]},\r\n  "features": [';
const AFTER_LIST = '],\r\n  "notes": ["passes", 1.50]\r\n}\r\n';
const WRAPPED = `${BEFORE_LIST}\r\n    {"id": 1, "title": "Pays", "acceptance": ["Pay"], "status": "done"}\r\n  ${AFTER_LIST}`;

const descriptions = (text: string) => parseFeatureList(text).map(({ description }) => description);
const named = (description: string) => ({ category: 'functional', description, steps: ['Try it'] });
const filesOf = (files: Record<string, string | Buffer>) =>
  new ProjectFiles(
    new Map(Object.entries(files).map(([name, text]) => [name, { stamp: '', bytes: Buffer.from(text) }])),
  );

describe('reading the list', () => {
  it('takes a BOM, CRLF, comments, trailing commas, extra fields and a quoted flag', () => {
    expect(parseFeatureList(AS_SAVED)).toMatchObject([
      { id: 7, description: 'Signs in', passes: false },
      { description: 'Says "passes": false, café', passes: false },
    ]);
  });

  it('takes a list under "features", and other harnesses’ names for a description and steps', () => {
    expect(parseFeatureList(WRAPPED)).toMatchObject([{ description: 'Pays', steps: ['Pay'], passes: false }]);
  });

  it.each([
    ['[\n{"description": "a"},\n{"description": oops}\n]', /json:3: not valid JSON .*at oops/],
    ['\n', /the file is empty/],
    ['[\n{"description": "a b"},\n{"description": "a\u00a0b"}\n]', /json:3: .*duplicate/],
    ['[\n{"description": "a",\n"passes": "maybe"}\n]', /json:3: "passes": must be true or false/],
    ['[\n{"description": "a"},\n{"description": "a "}\n]', /json:3: .*duplicate of feature 1/],
    ['[\n{"id": 1, "description": "a"},\n\n{"id": "1", "description": "b"}\n]', /json:4: .*duplicate/],
    ['[\n{"category": "style"}\n]', /json:2: "description"/],
    ['\n{"tasks": []}', /json:2: "features": The list must be an array/],
    ['{"project": "a",\n"features": [\n{"description": "a"},\n{"description": "a"}]}', /json:4: .*duplicate/],
    [Buffer.from('[\n{"description": "café"}]', 'latin1'), /json:2: not UTF-8/],
  ])('refuses %j with its line', (text, message) => {
    expect(() => filesOf({ 'feature_list.json': text }).features).toThrow(message);
  });

  it('finds a check by id or description under any file name, and refuses two for one feature', () => {
    const check = (fields: object) => JSON.stringify({ version: 1, command: 'make', ...fields });
    const files = {
      'feature_list.json': JSON.stringify([
        { id: 1, description: 'Renamed' },
        { id: 2, description: 'B' },
      ]),
      '.relevo/checks/x.json': check({ id: 1, feature: 'Old name' }),
      '.relevo/checks/y y.json': check({ feature: 'B' }),
      '.relevo/checks/orphan.json': check({ feature: 'Gone' }),
      '.relevo/checks/._x.json': '\0',
    };
    expect([...filesOf(files).checks.keys()]).toEqual(['id:1', 'id:2']);
    expect(filesOf(files).strayChecks).toEqual(['.relevo/checks/orphan.json']);
    const twice = filesOf({ ...files, '.relevo/checks/z.json': check({ feature: 'B' }) });
    expect(() => twice.checks).toThrow(/y y\.json and .*z\.json both check "B"/);
  });
});

describe('editing the list', () => {
  it('changes nothing but passes', () => {
    const edited = setFields(
      AS_SAVED,
      new Map([
        [0, { passes: true }],
        [1, { passes: true }],
      ]),
    );
    expect(edited).toBe(
      AS_SAVED.replace(': "false"', ': true').replace('1.50', '1.50,\r\n\t\t"passes": true'),
    );
  });

  it('appends in the file’s own layout', () => {
    const edited = appendFeatures(AS_SAVED, [named('New')]);
    expect(edited).toContain('\t},\r\n\t{\r\n\t\t"category": "functional",\r\n');
    expect(edited).not.toMatch(/[^\r]\n/);
  });

  it('edits a list under "features" in place', () => {
    expect(setFields(WRAPPED, new Map([[0, { passes: true }]]))).toBe(
      WRAPPED.replace('"done"', '"done", "passes": true'),
    );
    expect(appendFeatures(WRAPPED, [named('New')])).toContain('"done"},\r\n    {\r\n      "category"');
  });

  it('keeps the other features’ comments when one is removed or moved', () => {
    for (const edited of [
      removeFeature(AS_SAVED, 0),
      removeFeature(AS_SAVED, 1),
      moveFeature(AS_SAVED, 0, 1),
    ]) {
      expect(edited).toMatch(/^\uFEFF\/\/ Most important first[^]*ask about this one/);
    }
  });

  it('moves a feature’s own comments with it, and leaves a heading where it is', () => {
    const lines = {
      a: ['  // About a', '  /* and more, // of it */', '  {"description": "a"}, // after a, too'],
      b: ['  {"description": "b"} /* after b */,'],
      c: ['  // About c', '  {"description": "c"} // after c'],
    };
    const listOf = (...features: string[][]) =>
      ['[ // Mine', '  // Basics', '', ...features.flat(), ']'].join('\r\n');
    expect(moveFeature(listOf(lines.a, lines.b, lines.c), 0, 2)).toBe(
      listOf(
        ['  {"description": "b"}, /* after b */'],
        ['  // About c', '  {"description": "c"}, // after c'],
        lines.a.with(2, '  {"description": "a"} // after a, too'),
      ),
    );
    const tight = moveFeature('[{"description": "a"}, // after a\n{"description": "b"}]', 0, 1);
    expect(tight).toBe('[{"description": "b"},\n{"description": "a"} // after a\n]');
  });

  it('agrees with an array under any series of edits, and keeps plain JSON plain', () => {
    const edit = fc.tuple(fc.constantFrom('add', 'remove', 'move'), fc.nat(), fc.nat(), fc.string());
    const starts = fc.constantFrom(
      EMPTY_LIST,
      '[{"description":"a"},{"description":"b"}]',
      AS_SAVED,
      WRAPPED,
    );
    const property = fc.property(starts, fc.array(edit, { maxLength: 12 }), (start, edits) => {
      let text = start;
      const model = descriptions(text);
      for (const [index, [kind, a, b, words]] of edits.entries()) {
        const [from, to] = [a % model.length, b % model.length];
        if (kind === 'add' || model.length === 0) {
          model.push(`${index}${words}.`);
          text = appendFeatures(text, [named(model.at(-1)!)]);
        } else if (kind === 'remove') {
          model.splice(from, 1);
          text = removeFeature(text, from);
        } else {
          model.splice(to, 0, ...model.splice(from, 1));
          text = moveFeature(text, from, to);
        }
        expect(descriptions(text)).toEqual(model);
      }
      if (start === WRAPPED)
        expect([text.startsWith(BEFORE_LIST), text.endsWith(AFTER_LIST)]).toEqual([true, true]);
      else if (start !== AS_SAVED) expect(JSON.parse(text)).toHaveLength(model.length);
    });
    return fc.assert(property, { seed: 6, numRuns: 150 });
  });
});
