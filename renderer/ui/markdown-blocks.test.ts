import { expect, test } from 'vitest';
import { splitBlocks } from './markdown-blocks';

test.each([
  ['One\n\n', 'Two\n\n', 'Thr'],
  ['Look:\n\n', '```js\na();\n\nb();'],
  ['```js\na();\n\nb();\n```\n\n', 'Done'],
  ['````md\n```\n\nInside\n```\n````\n\n', 'Outside'],
  ['1. An item\n\n   that goes on\n\n2. Another\n\n', 'After'],
  ['See [it][1].\n\n[1]: https://example.com'],
])('splits at the right places: %j', (...blocks) => {
  expect(splitBlocks(blocks.join(''))).toEqual(blocks);
});
