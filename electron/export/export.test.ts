import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import vm from 'node:vm';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { fromVersion1 } from '#shared/placeholders';
import { fields, filled, filledAddress, literal, options } from './literals';
import { testFiles } from './test-files';
import { writeSuite } from './write-suite';

const awkward = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...'\'"`\\${}\n\r\u2028\u202e\0\ud800/*u'.split(''), '{{unique}}', '{{ env.KEY }}'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  ),
});
const scope = vm.createContext({
  app: { unique: 'U' },
  secret: (name) => `<${name}>`,
  process: { env: { PORT_2: '2' } },
});
const valueOf = (code: string) => vm.runInContext(`(${code})`, scope);

test('any text stays that text in generated code, on one line', async () => {
  const property = fc.property(awkward, (text) => {
    expect(valueOf(literal(text))).toBe(text);
    expect(valueOf(filled(fromVersion1(text)))).toBe(
      text.replaceAll('{{unique}}', 'U').replaceAll('{{ env.KEY }}', '<KEY>'),
    );
    const json = { [text]: [fromVersion1(text.replaceAll('{{', '')), 1, null, {}] };
    expect(JSON.stringify(valueOf(options(fields(json))))).toBe(
      JSON.stringify({ [text]: [text.replaceAll('{{', ''), 1, null, {}] }),
    );
    expect(filled(text).isWellFormed() && !/[\n\r\u2028\u202e]/.test(filled(text))).toBe(true);
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
  expect(valueOf(filledAddress('http://localhost:${PORT_2}/{{unique}}?$PORTS'))).toBe(
    'http://localhost:2/U?$PORTS',
  );
});

test('names that would clash, or leave the folder, are made safe', () => {
  const steps = [
    { action: 'use', flow: 'sign-in' },
    { action: 'use', flow: 'signIn' },
    { action: 'use', flow: '42' },
  ];
  const flows = {
    flowNames: ['sign-in', 'signIn', '42'],
    savedFlow: () => ({ steps: [{ action: 'reload' as const }], version: 2 as const }),
  };
  const cases = ['../../Sign up', 'sign/up', '!'].map((category) => ({
    title: 'Same',
    category,
    check: { steps },
  }));
  const files = testFiles(cases as any, flows);
  expect([...files.keys()]).toEqual(['tests/sign-up.spec.ts', 'tests/features.spec.ts', 'tests/flows.ts']);
  expect(files.get('tests/sign-up.spec.ts')!.match(/^test\('.*'/gm)).toEqual([
    "test('Same'",
    "test('Same (2)'",
  ]);
  expect(files.get('tests/flows.ts')!.match(/\w+Flow/g)).toEqual(['signInFlow', 'signIn2Flow', 'sharedFlow']);
});

test('a new export replaces its own files, and never loses an edit unless forced', () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'relevo-export-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const write = (files: Record<string, string>, force = false) =>
    writeSuite(folder, new Map(Object.entries(files)), { force });
  const edit = (name: string, text: string) => fs.writeFileSync(path.join(folder, name), text);
  const contents = () =>
    Object.fromEntries(
      fs
        .readdirSync(folder)
        .filter((name) => !name.startsWith('.'))
        .map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]),
    );

  write({ config: 'one', spec: 'a\n', stale: 'old' });
  edit('config', 'mine');
  edit('spec', 'a\r\n');
  edit('own', 'notes');
  write({ config: 'one', spec: 'b\n' });
  expect(contents()).toEqual({ config: 'mine', spec: 'b\n', own: 'notes' });

  expect(() => write({ config: 'two', spec: 'c\n', own: '' })).toThrow(/work of yours.*: config, own\./);
  expect(contents()).toEqual({ config: 'mine', spec: 'b\n', own: 'notes' });
  write({ config: 'two', spec: 'c\n' }, true);
  expect(contents()).toEqual({ config: 'two', spec: 'c\n', own: 'notes' });
});
