import { expect, test } from 'vitest';
import { stepSchema } from '#shared/steps';
import { parseInput } from './parse-input';

test('a step with a wrong field is told the fields of its own action', () => {
  const parse = () =>
    parseInput({ name: 'browser', input: stepSchema }, { action: 'fill', ref: 'e5', value: 'a' });
  expect(parse).toThrow('Unknown: ref, value. The fields here are action, target, text');
  expect(parse).toThrow(/Missing: expected object\. The form is fill: target, text\.\s+→ at target/);
});
