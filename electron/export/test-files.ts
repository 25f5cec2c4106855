// The features, as the files under `tests/`.
import type { CheckBody } from '#shared/features';
import { splitAtPlaceholders } from '#shared/placeholders';
import { FIRST_USER } from '../browser/portable/scenario';
import { commandOf, type Flows, secretNamesIn, versionedSteps, withSetup } from '../checks/expand';
import { bodyCode, type FlowCalls } from './body-code';
import { call, joined, literal, secretCode } from './literals';

const MAX_FILE_NAME_CHARS = 40;
const SUPPORT_NAMES = [
  'dayFromToday',
  'escapeForPattern',
  'expect',
  'expectCleanAudit',
  'expectCommandToPass',
  'secret',
  'test',
  'wholeText',
];

export interface TestCase {
  title: string;
  category: string;
  hasPages: boolean;
  /** What the test runs, or why it can only fail. */
  check: CheckBody | string;
}

const indented = (lines: string[]): string => lines.map((line) => `  ${line}\n`).join('');

/** Which of these names the code uses. One that only a string holds costs no more than an unused import. */
function usedAmong(names: string[], code: string): string[] {
  return names.filter((name) => new RegExp(`(?<![.\\w])${name}\\b`).test(code));
}

const importOf = (names: string[], file: string): string =>
  names.length > 0 ? `import { ${names.join(', ')} } from '${file}';\n` : '';

function numberedIfTaken(taken: Set<string>, spell: (suffix: string) => string): string {
  let name = spell('');
  for (let number = 2; taken.has(name); number += 1) name = spell(String(number));
  taken.add(name);
  return name;
}

/** Gives each flow that is called a function of its own. */
class FlowFunctions implements FlowCalls {
  readonly flowNames: string[];
  readonly savedFlow: Flows['savedFlow'];
  readonly #identifiers = new Map<string, string>();

  constructor(flows: Flows) {
    this.flowNames = flows.flowNames;
    this.savedFlow = (name) => flows.savedFlow(name);
  }

  get identifiers(): string[] {
    return [...this.#identifiers.values()];
  }

  callOf(name: string): string {
    if (!this.#identifiers.has(name)) {
      const words = name.match(/[a-z][a-z0-9]*/gi) ?? ['shared'];
      const camel = words.map((word, index) =>
        index ? word.replace(/./, (first) => first.toUpperCase()) : word,
      );
      const identifier = numberedIfTaken(
        new Set(this.identifiers),
        (number) => `${camel.join('')}${number}Flow`,
      );
      this.#identifiers.set(name, identifier);
    }
    return `${this.#identifiers.get(name)}(app)`;
  }

  /** Undefined when no flow is called. */
  file(): string | undefined {
    const functions: string[] = [];
    // Writing one flow may call for another, which the iteration then comes to.
    for (const [name, identifier] of this.#identifiers) {
      const flow = this.savedFlow(name);
      const lines = bodyCode(flow ? versionedSteps(flow) : [], this, { opens: false });
      const body =
        usedAmong(['page'], lines.join('\n')).length > 0 ? ['const { page } = app;', ...lines] : lines;
      functions.push(`export async function ${identifier}(app: App): Promise<void> {\n${indented(body)}}\n`);
    }
    const code = functions.join('\n');
    return code
      ? `${importOf(['type App', ...usedAmong(SUPPORT_NAMES, code)], '../support')}\n${code}`
      : undefined;
  }
}

/** A secret reaches a command as a variable, so that its value is never read as shell syntax. */
function commandCode(command: string): string {
  const pieces = splitAtPlaceholders(command).map((piece) => {
    if (typeof piece === 'string') return piece;
    if (piece.kind === 'today') return { code: `dayFromToday(${piece.days})` };
    if (piece.kind === 'secret') return `\${${piece.name}}`;
    return piece.kind === 'user' ? FIRST_USER : { code: 'unique' };
  });
  const secrets = [...new Set(secretNamesIn({ command }))].map(
    (name) => `${literal(name)}: ${secretCode(name)}`,
  );
  return `await ${call('expectCommandToPass', joined(pieces), secrets.length > 0 ? `{ ${secrets.join(', ')} }` : '')};`;
}

function bodyOf({ check, hasPages }: TestCase, flows: FlowCalls): string[] {
  if (typeof check === 'string') return [`throw new Error(${literal(check)});`];
  if (check.command) return [commandCode(commandOf(check))];
  const lines = bodyCode(withSetup(check, flows), flows, { opens: hasPages });
  return check.version === 1 ? ['app.version = 1;', ...lines] : lines;
}

function specFile(cases: TestCase[], flows: FlowFunctions): string {
  const titles = new Set<string>();
  const tests = cases.map((testCase) => {
    const { title, check } = testCase;
    const body = bodyOf(testCase, flows);
    const offered = typeof check === 'string' ? [] : check.command ? ['unique'] : ['page', 'app'];
    const fixtures = usedAmong(offered, body.join('\n'));
    const name = numberedIfTaken(titles, (number) => (number ? `${title} (${number})` : title));
    const head = `${typeof check === 'string' ? '' : 'async '}(${fixtures.length > 0 ? `{ ${fixtures.join(', ')} }` : ''})`;
    return `test(${literal(name)}, ${head} => {\n${indented(body)}});\n`;
  });
  const code = tests.join('\n');
  const imports =
    importOf(usedAmong(SUPPORT_NAMES, code), '../support') +
    importOf(usedAmong(flows.identifiers, code), './flows');
  return `${imports}\n${code}`;
}

function fileNameOf({ category }: TestCase): string {
  const words = category
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ['features'];
  return `tests/${words.join('-').slice(0, MAX_FILE_NAME_CHARS).toWellFormed()}.spec.ts`;
}

export function testFiles(cases: TestCase[], saved: Flows): Map<string, string> {
  const flows = new FlowFunctions(saved);
  const files = new Map(
    [...Map.groupBy(cases, fileNameOf)].map(([name, own]) => [name, specFile(own, flows)]),
  );
  const shared = flows.file();
  return shared ? files.set('tests/flows.ts', shared) : files;
}
