import { describe, expect, it } from 'vitest';
import { featureSchema } from '#shared/features';
import type { Step } from '#shared/steps';
import { scriptsNamedBy } from '../features/scripts';
import { TestProject } from '../workspace/test-project';
import { planCheck } from './expand';
import { describeGroups, groupFailures } from './failure-groups';
import { junitReport } from './junit';
import { assertionsOf, refuseUnfitCheck, refuseUnknownPlaceholders } from './rules';

const click = (name: string): Step => ({ action: 'click', target: { role: 'button', name } });
const use = (flow: string): Step => ({ action: 'use', flow });
const saved: Step = { action: 'expect', target: { css: '#out' }, text: 'Saved' };
const flowsOf = (flows: Record<string, Step[]>) => ({
  flowNames: Object.keys(flows),
  savedFlow: (name: string) => flows[name] && { steps: flows[name], version: 2 as const },
});

describe('the rules of a check', () => {
  const feature = featureSchema.parse({ description: 'Saves' });

  it.each<[Step[], RegExp]>([
    [[click('Save'), use('has-assertions')], /asserts nothing/],
    [[click('Save'), { action: 'dialog', accept: true, message: ' ' }], /asserts nothing/],
    [[{ action: 'evaluate', script: '1' }, saved], /evaluate/],
    [[{ action: 'click', target: { text: 'x', within: { ref: 'e1' } } }, saved], /ref/],
    [[{ action: 'goto', url: 'data:text/html,<p id=out>Saved' }, saved], /only to pages of the app/],
  ])('refuses %j', (steps, message) => {
    expect(() => refuseUnfitCheck({ steps }, feature, {})).toThrow(message);
  });

  it('takes a command only with no pages, or by the user’s leave', () => {
    const check = { command: 'npm test' };
    expect(() => refuseUnfitCheck(check, feature, {})).toThrow(/has pages/);
    expect(() => refuseUnfitCheck({ ...check, approved_by: 'reviewer' }, feature, {})).not.toThrow();
    expect(() => refuseUnfitCheck(check, feature, { pages: false })).not.toThrow();
    expect(() => refuseUnfitCheck(check, { ...feature, browser: false }, {})).not.toThrow();
  });

  it('tells a repair from a change of assertions', () => {
    const before = assertionsOf({ steps: [click('Save'), saved] });
    expect(assertionsOf({ steps: [use('login'), click('Store'), { timeout_seconds: 9, ...saved }] })).toBe(
      before,
    );
    expect(assertionsOf({ steps: [click('Save'), { ...saved, text: 'S' }] })).not.toBe(before);
    const conditions: Step[] = [
      { action: 'intercept', url: '/api', status: 500 },
      { action: 'clock', advance_seconds: 1 },
      { action: 'offline', offline: true },
      { action: 'as', user: 'bo' },
      { action: 'restart' },
    ];
    for (const step of conditions)
      expect(assertionsOf({ steps: [step, click('Save'), saved] })).not.toBe(before);
  });
});

describe('flows and placeholders', () => {
  const flows = flowsOf({ setup: [use('login')], login: [click('Sign in')], loop: [use('loop')] });

  it('runs the setup flow once, first, unless the check opts out', () => {
    const plan = [
      { step: click('Sign in'), version: 2, flow: 'login' },
      { step: saved, version: 2 },
    ];
    expect(planCheck({ steps: [saved] }, flows)).toEqual(plan);
    expect(planCheck({ steps: [use('setup'), saved] }, flows)).toEqual(plan);
    expect(planCheck({ steps: [saved], setup: false }, flows)).toEqual([{ step: saved, version: 2 }]);
    const second = planCheck({ steps: [{ action: 'as', user: 'bo' }, use('setup'), saved] }, flows);
    expect(second.map(({ step }) => step.action)).toEqual(['click', 'as', 'click', 'expect']);
  });

  it('names a missing or circular flow', () => {
    expect(() => planCheck({ steps: [use('nope')] }, flows)).toThrow(/no flow "nope".*setup, login/);
    expect(() => planCheck({ steps: [use('loop')] }, flows)).toThrow(/loop → loop/);
  });

  it('knows a value only after the step that keeps it', () => {
    const types = (text: string): Step => ({ action: 'type', text });
    const keeps: Step = { action: 'remember', name: 'id' };
    expect(() =>
      refuseUnknownPlaceholders([keeps, types('{{id}} {{user}} {{ today + 1 }} {{{{x}}')]),
    ).not.toThrow();
    expect(() => refuseUnknownPlaceholders([types('{{id}}'), keeps])).toThrow('{{id}} is not a placeholder');
    expect(() => refuseUnknownPlaceholders([keeps, types('{{uniqe}}')])).toThrow(
      /{{uniqe}}.*{{unique}}.*{{id}}/,
    );
  });

  it('takes what version 1 did not know as text', () => {
    const textIn = (steps: Step[]) => planCheck({ version: 1, steps, setup: false }, flows).at(-1)!.step;
    const types: Step = { action: 'type', text: '{{user}} {{name}} {{{{unique}}' };
    expect(textIn([types])).toMatchObject({ text: '{{{{user}} {{{{name}} {{{{{{unique}}' });
    expect(textIn([{ action: 'as', user: 'bo' }, types])).toMatchObject({
      text: expect.stringMatching(/^{{user}}/),
    });
  });
});

it.each([
  ['bash prove.sh', ['prove.sh']],
  ['./prove.sh 2>&1', ['prove.sh']],
  ['node cli.js 2 3 | grep 5', []],
  ['test "$(node cli.js 2 3)" = 5', []],
  ['cd api && python3 -m pytest "tests/test_sum.py" | tail', ['api/tests/test_sum.py']],
  ['npm test', ['package.json#test', 'sum.test.js']],
])('holds `%s` to the scripts %j', (command, names) => {
  const files = Object.fromEntries(
    ['prove.sh', 'cli.js', 'sum.test.js', 'api/tests/test_sum.py'].map((name) => [name, name]),
  );
  const manifest = JSON.stringify({ scripts: { test: 'node --test sum.test.js && npm test' } });
  const project = new TestProject({ ...files, 'package.json': manifest }, { git: false });
  expect(Object.keys(scriptsNamedBy(command, project.root))).toEqual(names);
});

it('reports failures at one step as one, in bounded text', () => {
  const failed = Array.from({ length: 40 }, (_, index) => ({
    entry: { key: `${index}`, number: index + 1, description: `Feature ${index + 1}` },
    failure:
      index === 0
        ? { message: 'Boom' }
        : { step: 'Click button "Go"', flow: 'setup', message: `try ${index}` },
  }));
  const groups = groupFailures(failed);
  expect(groups.map(({ features }) => features.length)).toEqual([39, 1]);
  expect(describeGroups(groups)).toMatch(
    /and 31 more\nFailed at: Click button "Go" \(in the flow "setup"\)[^]*save_flow/,
  );
});

it('keeps any text as text in JUnit XML', () => {
  const xml = junitReport('a&b', [
    { name: '"<x>"\u001b\ud800', group: 'g', durationMs: 1500, failure: 'one]]>\ntwo' },
  ]);
  expect(xml).toContain('<testsuite name="a&amp;b" tests="1" failures="1"');
  expect(xml).toContain('name="&quot;&lt;x&gt;&quot;\uFFFD" classname="g" time="1.500"');
  expect(xml).toContain('<failure message="one]]&gt;">one]]&gt;\ntwo</failure>');
});
