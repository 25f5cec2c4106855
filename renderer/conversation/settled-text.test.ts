import { expect, test } from 'vitest';
import { splitSettled } from './settled-text';

test.each([
  ['', 'One paragraph'],
  ['One\n\nTwo\n\n', 'Thr'],
  ['Look:\n\n', '```js\na();\n\nb();'],
  ['```js\na();\n\nb();\n```\n\n', 'Done'],
  ['', '- An item\n\n  that goes on'],
])('%j is settled and %j still grows', (settled, growing) => {
  expect(splitSettled(settled + growing)).toEqual([settled, growing]);
});
