import { expect, test, vi } from 'vitest';
import { BOUNDARY, firstGroup, hasText, includesJson } from './matching';
import { dayFromToday } from './scenario';

test.each([
  ['10', '1', false],
  ['21 items', '1 item', false],
  ['1.5', '1', false],
  ['0.1', '1', false],
  ['1,000', '1', false],
  ['Balance: -5', '5', false],
  ['Page 1.', 'Page 1', true],
  ['2030-01-5', '5', true],
  [`Order 7${BOUNDARY}42`, 'Order 7', true],
  [`Milk${BOUNDARY}x`, 'Milk x', true],
  [`Milk${BOUNDARY}x`, 'Milkx', true],
  ['a.b (c)\n  $1', '.b (c) $1', true],
  ['Milk', '', false],
  [` ${BOUNDARY}\u200b`, '', true],
])('in %j, %j is found: %s', (actual, wanted, isFound) => {
  expect(hasText(actual, wanted)).toBe(isFound);
});

test('a comma parts two numbers in a file, and version 1 finds any part', () => {
  expect([hasText('Milk,2,3', 'Milk,2', { isData: true }), hasText('10', '1', { version: 1 })]).toEqual([
    true,
    true,
  ]);
});

test.each([
  [{ a: 1, b: { c: [1, 2] } }, { b: { c: [2] } }, true],
  [[{ a: 1, b: 1 }, { a: 1 }], [{ a: 1 }, { b: 1 }], true],
  [[1], [1, 1], false],
  [[1], [], false],
  [{ a: '1' }, { a: 1 }, false],
  [{}, { a: null }, false],
])('%j includes %j: %s', (actual, wanted, includes) => {
  expect(includesJson(actual, wanted)).toBe(includes);
});

test('a pattern that backtracks for ever is named', () => {
  expect(() => firstGroup('^(a+)+$', `${'a'.repeat(60)}!`)).toThrow('/^(a+)+$/ takes too long');
});

test('a date is counted from the local day', () => {
  vi.useFakeTimers({ now: new Date(2028, 1, 27, 23, 30) });
  const days = [0, 3, -27].map((count) => dayFromToday(count));
  vi.useRealTimers();
  expect(days).toEqual(['2028-02-27', '2028-03-01', '2028-01-31']);
  expect(dayFromToday(0, { nowMs: Date.UTC(2028, 1, 27, 23), timeZone: 'Asia/Tokyo' })).toBe('2028-02-28');
});

test('in a file, lines and tabs count, and the kind of line ending does not', () => {
  const holds = (actual: string) => hasText(actual, 'a\tb c\r\n1\t2\r\n', { isData: true, exact: true });
  const files = ['\ufeffa\tb c\n1\t2', 'a\tb c\r\n1\t2\r\n', 'a\tb c 1\t2', 'a b c\n1 2', 'a\tb\nc\n1\t2'];
  expect(files.map(holds)).toEqual([true, true, false, false, false]);
});
