// A command check is only as strict as the test script that it runs, so such scripts are held to an accepted text.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { readJsonFile } from '../storage/json-file';
import { patchOf } from './files/patch';

const MAX_SCRIPT_BYTES = 1024 ** 2;
const LOOKS_LIKE_A_TEST = /(^|[^a-z])(tests?|specs?|checks?|verify|e2e)([^a-z]|$)/i;
const INTERPRETER = /^(ba|z)?sh$|^(node|deno|bun|tsx|python[\d.]*|pytest|ruby|perl|php|pwsh)$/;
const PACKAGE_SCRIPT = /\b(?:npm|pnpm|yarn|bun)(?:\s+(?:-\S+|run(?:-script)?))*\s+([\w:.-]+)/g;
const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()).default({}) });

/** Text by name. A name is a path in the project, or `package.json#NAME` for one of its scripts. */
export type Scripts = Record<string, string>;

function readProjectFile(root: string, word: string): [name: string, text: string] | undefined {
  const file = path.resolve(root, word);
  const name = path.relative(root, file).replaceAll(path.sep, '/');
  if (name.startsWith('../') || name.includes('node_modules/') || !fs.existsSync(file)) return undefined;
  const stats = fs.statSync(file);
  return stats.isFile() && stats.size <= MAX_SCRIPT_BYTES ? [name, fs.readFileSync(file, 'utf8')] : undefined;
}

/**
 * The scripts that decide a command's outcome: named files that look like tests, and a program whose own exit
 * status is the verdict. In `node cli.js 2 3 | grep 5` the command does the judging, and cli.js is free to change.
 */
export function scriptsNamedBy(command: string, root: string, found: Scripts = {}): Scripts {
  let folder = '.';
  for (const part of command.split(/&&|\|\||[;\n]/)) {
    const words = [...part.matchAll(/"([^"]*)"|'([^']*)'|[^\s"'|<>()]+/g)].map((m) => m[1] ?? m[2] ?? m[0]);
    const [program = '', ...rest] = words.filter((word) => !/^(\w+=|-)/.test(word));
    if (program === 'cd') folder = path.join(folder, rest[0] ?? '.');
    const isJudgedElsewhere = /[|>`]|\$\(/.test(part.replaceAll('2>&1', ''));
    const runs = isJudgedElsewhere ? undefined : INTERPRETER.test(program) ? rest[0] : program;
    for (const word of [program, ...rest].filter((each) => each === runs || LOOKS_LIKE_A_TEST.test(each))) {
      const script = readProjectFile(root, path.isAbsolute(word) ? word : path.join(folder, word));
      if (script) found[script[0]] = script[1];
    }
  }
  for (const [, name = ''] of command.matchAll(PACKAGE_SCRIPT)) {
    const text = readJsonFile(path.join(root, 'package.json'), manifestSchema)?.scripts[name];
    if (text === undefined || `package.json#${name}` in found) continue;
    found[`package.json#${name}`] = text;
    scriptsNamedBy(text, root, found);
  }
  return found;
}

export interface ScriptChange {
  name: string;
  patch: string;
}

export function changedScripts(current: Scripts, accepted: Readonly<Scripts>): ScriptChange[] {
  return Object.entries(current)
    .filter(([name, text]) => Object.hasOwn(accepted, name) && accepted[name] !== text)
    .map(([name, text]) => ({ name, patch: patchOf(name, accepted[name], text) }));
}
