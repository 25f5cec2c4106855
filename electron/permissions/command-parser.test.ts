// Compares the command parser with bash itself. Random command lines run in a temporary folder, where the
// only programs on the PATH are two that note how they were called. FUZZ_SEED and FUZZ_LINES give a longer run.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Effect, Mode } from '#shared/permissions';
import { scratchFolder } from '../../e2e/support/engine';
import { loadCommandParser, type ParsedCommand } from './command-parser';
import { judge } from './judge';
import { parseRule } from './rule';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const LINES = Number(process.env.FUZZ_LINES ?? 1200);

const WORDS = String.raw`a,-b,'c d',"e f",g\ h,\;,"\"",bad,'$(bad)',"a$",*,{},1,x=1,é,''`.split(',');
const NAMES = ['ok', 'ok', 'ok', 'ok', 'bad', 'b\\ad', '"bad"', "b''ad", 'b{a,}d', '${u:-bad}', "$'b\\x61d'"];
const JOINS = [' && ', ' || ', '; ', ' | ', '\n', ' & ', ' |& ', ' \\\n&& ', ' # note\n'];
const WRAPS = [
  ['( @ )', '{ @; }', '! @', 'x=1 @', '@ > m', '@ 2>&1', '@ >/dev/null', "eval '@'", 'command @', 'time @'],
  ['ok $(@)', 'ok `@`', 'ok "$(@)"', 'ok <(@)', 'ok ${u:-$(@)}', 'ok $((0$(@)))', '[[ $(@) ]]', 'x=$(@)'],
  ['ok <<E\n$(@)\nE\n', 'ok <<E\n`@`\nE\n', "ok <<'E'\na\nE\n@", 'ok <<< "$(@)"', "trap '@' EXIT"],
  ['if @; then ok; fi', 'for i in 1; do @; done', 'f() { @; }; f', 'case a in a) @;; esac'],
].flat();
// No slash or tilde among them, so that no line can name a file outside its folder.
const NOISE = [
  ...' \t\n\r\v\\\'"`$#;&|<>(){}[]!=*-\u00a0'.split(''),
  '\\\n',
  '\\ ',
  ' bad ',
  ' ok ',
  '<<',
  '$(',
  '2>&1',
];

const simple = fc
  .tuple(fc.constantFrom(...NAMES), fc.array(fc.constantFrom(...WORDS), { maxLength: 3 }))
  .map(([name, words]) => [name, ...words].join(' '));
const wrapped = fc
  .tuple(fc.constantFrom(...WRAPS), simple)
  .map(([wrap, inner]) => wrap.replace('@', () => inner));
const part = fc.oneof({ arbitrary: simple, weight: 3 }, { arbitrary: wrapped, weight: 2 });
const line = fc
  .tuple(part, fc.array(fc.tuple(fc.constantFrom(...JOINS), part), { maxLength: 2 }))
  .map(([first, rest]) => first + rest.flat().join(''));
const insertions = fc.array(fc.tuple(fc.nat(200), fc.constantFrom(...NOISE)), { maxLength: 3 });
const commandLine = fc.tuple(line, insertions).map(([text, noise]) =>
  noise.reduce((result, [place, piece]) => {
    const at = place % (result.length + 1);
    const isInDevicePath = /\/(d|de|dev|n|nu|nul|null)?$/.test(result.slice(0, at));
    return isInDevicePath ? result : result.slice(0, at) + piece + result.slice(at);
  }, text),
);

/** Gives a function that tells which calls bash made, and whether it wrote a file or looked for another program. */
function bashIn(folder: string) {
  const [bin, calls, cwd] = [`${folder}/bin`, `${folder}/calls`, `${folder}/work`];
  fs.mkdirSync(bin);
  for (const name of ['ok', 'bad']) {
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\nprintf '%s\\037' ${name} "$@" > "${calls}/$$"`, {
      mode: 0o755,
    });
  }
  return (command: string) => {
    for (const each of [calls, cwd]) {
      fs.rmSync(each, { recursive: true, force: true });
      fs.mkdirSync(each);
    }
    const { stderr } = spawnSync('/bin/bash', ['--norc', '-c', '--', command], {
      cwd,
      env: { PATH: bin, HOME: cwd, FUNCNEST: '3' },
      // The fourth pipe stays open in background jobs, so that they are waited for too.
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
      timeout: 20_000,
    });
    const wordsIn = (file) => fs.readFileSync(path.join(calls, file), 'utf8').split('\x1f').slice(0, -1);
    return {
      calls: fs.readdirSync(calls).map(wordsIn),
      didMore: fs.readdirSync(cwd).length > 0 || stderr.includes('command not found'),
    };
  };
}

function runsUnasked(command: string, parsed: ParsedCommand, mode: Mode, effect: Effect, text: string) {
  const rules = [parseRule({ effect, text, scope: 'launch' })];
  const situation = { tool: 'run_command', parsed: new Map([[command, parsed]]), mode, rules };
  return judge([{ kind: 'command', command }], situation).effect === 'allow';
}

function isForeseen(words: string[], { parts }: ParsedCommand) {
  return parts.some(
    (each) =>
      each.some(({ kind }) => kind === 'pattern') ||
      each.map(({ text }) => text).join('\0') === words.join('\0'),
  );
}

test('bash does nothing that the rules did not foresee', { timeout: LINES * 100 }, async () => {
  const [parse, run] = [await loadCommandParser(), bashIn(scratchFolder())];
  const counts = { allowed: 0, letThrough: 0 };
  const faults: string[] = [];
  const comparison = fc.property(commandLine, (command) => {
    const parsed = parse(command);
    const isAllowed = runsUnasked(command, parsed, 'ask', 'allow', 'run_command(ok *)');
    const isLetThrough = runsUnasked(command, parsed, 'auto', 'deny', 'run_command(bad *)');
    if (!isAllowed && !isLetThrough) return;
    counts.allowed += Number(isAllowed);
    counts.letThrough += Number(isLetThrough);

    const { calls, didMore } = run(command);
    const fault =
      (calls.some(([name]) => name === 'bad') && 'ran the forbidden program') ||
      (isAllowed && didMore && 'did more than was allowed') ||
      (isAllowed &&
        !calls.every((words) => isForeseen(words, parsed)) &&
        'passed other words than were judged');
    if (fault) faults.push(`${JSON.stringify(command)} ${fault}`);
  });
  await fc.assert(comparison, { seed: SEED, numRuns: LINES });
  expect(faults).toEqual([]);
  // A parser that doubted everything would have no faults either.
  expect(Math.min(counts.allowed, counts.letThrough)).toBeGreaterThan(LINES / 30);
});
