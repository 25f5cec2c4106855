import fs from 'node:fs';
import path from 'node:path';
import type { FoundCommand } from '#shared/existing-app';
import { readPackage } from './node-package';
import { playwrightConfigs } from './playwright-config';
import { shellWord } from './server';

/** One script of each group is taken: the first that the package has. */
const TEST_SCRIPTS = [
  ['test', 'test:ci', 'test:run', 'test:unit'],
  ['test:e2e', 'e2e', 'test:playwright'],
];
/** What `npm init` writes, and runners that wait for a person. */
const NEVER_ENDS_WELL =
  /no test specified|--(watch(All)?|ui)(?![\w=-])|\b(vitest (watch|dev)|cypress open)\b/;
const OTHER_RUNNERS = [
  { source: 'Cargo.toml', command: 'cargo test' },
  { source: 'go.mod', command: 'go test ./...' },
  { source: 'pytest.ini', command: 'pytest' },
  { source: 'conftest.py', command: 'pytest' },
  { source: 'tests/conftest.py', command: 'pytest' },
  { source: 'pyproject.toml', command: 'pytest', mentions: 'pytest' },
];

/** A runner that fails must not keep the next from running, or an old failure would hide every new one. */
function allOf(commands: string[]): string {
  const [first = '', second] = commands;
  return second ? `${first}; first=$?; ${second} && exit $first` : first;
}

function fromPackage(root: string): FoundCommand | undefined {
  const { scripts = {}, manager } = readPackage(root) ?? {};
  const isUsable = (name: string): boolean =>
    Boolean(scripts[name]) && !NEVER_ENDS_WELL.test(scripts[name] ?? '');
  const [main, endToEnd] = TEST_SCRIPTS.map((names) => names.find(isUsable));
  const mainText = (main && scripts[main]) ?? '';
  const coversPages = /playwright/.test(mainText) || (endToEnd !== undefined && mainText.includes(endToEnd));
  const commands = [main, !coversPages && endToEnd].flatMap((name) =>
    name ? `${manager} ${name === 'test' && manager !== 'bun' ? name : `run ${name}`}` : [],
  );
  const [config] = coversPages || endToEnd ? [] : playwrightConfigs(root);
  if (config)
    commands.push(`npx playwright test${config.file.includes('/') ? ` -c ${shellWord(config.file)}` : ''}`);
  const source = main || endToEnd ? 'package.json' : config?.file;
  return source ? { command: allOf(commands), source } : undefined;
}

function fromOtherRunners(root: string): FoundCommand | undefined {
  const runner = OTHER_RUNNERS.find(({ source, mentions = '' }) => {
    const file = path.join(root, source);
    return (
      fs.statSync(file, { throwIfNoEntry: false })?.isFile() &&
      fs.readFileSync(file, 'utf8').includes(mentions)
    );
  });
  return runner && { command: runner.command, source: runner.source };
}

/** The project's test command. It is only ever offered: a suite becomes a gate once it is in the settings. */
export function findSuite(root: string): FoundCommand | undefined {
  return fromPackage(root) ?? fromOtherRunners(root);
}
