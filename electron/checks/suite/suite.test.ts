import fs from 'node:fs';
import { expect, test } from 'vitest';
import { compareSuites } from './compare';
import { failedTestsIn } from './failed-tests';

const outputOf = (runner: string) => fs.readFileSync(`e2e/fixtures/runner-output/${runner}.txt`, 'utf8');

test.each(
  Object.entries({
    playwright: ['[chromium] › a.spec.js › cart › adds', '[chromium] › a.spec.js › top level'],
    jest: ['./a.test.js › cart › adds', './a.test.js › top level', './b.test.js › Test suite failed to run'],
    vitest: ['b.test.js [ b.test.js ]', 'a.test.js > cart > adds', 'a.test.js > top level'],
    'node-spec': ['a.test.mjs › adds', 'a.test.mjs › top level', 'b.test.mjs › /project/n/b.test.mjs'],
    'node-tap': ['adds', 'cart', 'top level', '/project/n/b.test.mjs'],
    mocha: ['top level', 'cart › inner › adds'],
    pytest: ['test_a.py::test_adds', 'test_a.py::TestCart::test_p[a - b]', 'test_a.py::test_fix'],
    cargo: ['tests::adds'],
  }),
)('the failed tests are read from what %s printed', (runner, names) => {
  expect(failedTestsIn(outputOf(runner))).toEqual(names);
});

test('go test names tests, subtests and packages that do not build', () => {
  const output =
    '--- FAIL: TestCart (0.00s)\n    --- FAIL: TestCart/adds (0.01s)\nFAIL\tshop/tax [build failed]';
  expect(failedTestsIn(output)).toEqual(['TestCart', 'TestCart/adds', 'shop/tax [build failed]']);
});

const passing = { command: 'npm test', tree: '', at: 0, durationMs: 0, failedTests: [], output: '' };
const failing = (...failedTests: string[]) => ({ ...passing, failure: 'exited with code 1', failedTests });

test.each([
  ['fixes everything', failing('a'), passing, 'passed'],
  ['breaks a test', passing, failing('a'), 'broken'],
  ['breaks a command that names no test', passing, failing(), 'broken'],
  ['leaves an old failure', failing('a', 'b'), failing('a'), 'failing'],
  ['swaps one failure for another', failing('a'), failing('b'), 'broken'],
  ['breaks a second test of the same name', failing('a'), failing('a', 'a'), 'broken'],
  ['keeps the runner from reaching its tests', failing('a'), failing(), 'broken'],
  ['follows a failure that named no test', failing(), failing('a'), 'failing'],
  ['has no baseline', undefined, failing('a'), 'failing'],
])('work that %s', (_what, before, now, status) => {
  expect(compareSuites(before, now).status).toBe(status);
});
