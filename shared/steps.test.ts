import { expect, test } from 'vitest';
import { stepSchema } from './steps';

test.each([
  [{ action: 'wait' }, /no step "wait".*goto, click/],
  ['click', /an object with an "action"/],
  [{ action: 'as', name: 'bo' }, /Missing: expected string.*The form is as: user/],
  [{ action: 'expect', text: 'Saved' }, /"text" needs a "target"/],
  [{ action: 'expect', target: { css: 'p' }, not: true }, /needs at least one of text/],
  [{ action: 'expect', target: { css: 'p' }, matches: '(a' }, /"\(a" is not a JavaScript regular expression/],
  [{ action: 'remember', name: 'unique' }, /"unique" cannot name a value/],
  [{ action: 'request', url: '/', remember: { id: 'cards.0.id' } }, /"cards.0.id" is not a JSON Pointer/],
  [{ action: 'request', url: '/', remember: { 'the id': '/id' } }, /"the id" cannot name a value/],
  [{ action: 'intercept', url: '/', status: 500, abort: true }, /exactly one of.*The form is intercept: url/],
  [{ action: 'clock', set: 'tomorrow' }, /"tomorrow" is not an ISO 8601 time/],
  [{ action: 'clock' }, /one of "advance_seconds" and "set"/],
  [{ action: 'mail', to: 'a@example.com', name: 'code' }, /"name" needs "matches"/],
  [{ action: 'emulate', timezone: 'Berlin' }, /"Berlin" is not a time zone/],
])('%j is told its fault', (step, message) => {
  expect(stepSchema.safeParse(step).error?.issues[0]?.message).toMatch(message);
});
