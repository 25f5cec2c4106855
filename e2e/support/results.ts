// Assertions on what a tool call gave the model.
import { expect } from '@playwright/test';
import type { Result } from './model';

export function succeeds(result: Result, text = /./) {
  expect(result, result.text).toMatchObject({ isError: false, text: expect.stringMatching(text) });
}

export function fails(result: Result, text = /./) {
  expect(result, result.text).toMatchObject({ isError: true, text: expect.stringMatching(text) });
}
