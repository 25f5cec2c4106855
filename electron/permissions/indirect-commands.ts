// The other names under which a command runs, so that `sudo /bin/rm` or `sh -c 'rm x'` meets a rule about `rm`.
import type { Word } from './command-words';

/** Stands for a command that cannot be known before it runs. */
export const UNKNOWN_COMMAND: Word[] = [{ text: '', kind: 'computed' }];

const RUNS_ITS_ARGUMENTS = new Set(
  'builtin bunx busybox caffeinate command coproc doas env exec flock ionice nice nohup npx setsid stdbuf sudo time timeout watch xargs'.split(
    ' ',
  ),
);
const SHELLS = /^(ba|da|k|z|fi)?sh$/;
const RUNS_ITS_TEXT = new Set(['alias', 'eval', 'trap', 'watch']);
const MAX_WORDS_BEFORE_COMMAND = 16;

function programOf(words: Word[]): string {
  return words[0]?.text.split('/').at(-1) ?? '';
}

function tailsOf(words: Word[]): Word[][] {
  return words.slice(1, MAX_WORDS_BEFORE_COMMAND).map((_, index) => words.slice(index + 1));
}

/** The command itself and those that it runs. Which words are a wrapper's own is not known, so all are tried. */
export function unwrapped(words: Word[]): Word[][] {
  const program = programOf(words);
  if (program === 'find') {
    const actions = words.flatMap(({ text }, index) => (/^-(exec|ok)(dir)?$/.test(text) ? [index + 1] : []));
    return [words, ...actions.map((index) => words.slice(index)).flatMap((rest) => [rest, ...tailsOf(rest)])];
  }
  if (!RUNS_ITS_ARGUMENTS.has(program)) return [words];
  const fromInput = program === 'xargs' ? UNKNOWN_COMMAND : [];
  return [words, ...tailsOf(words).map((tail) => [...tail, ...fromInput])];
}

/** The command without its program's folder, and without options such as the `-C app` of `git -C app push`. */
export function spellingsOf(words: Word[]): Word[][] {
  const [first] = words;
  if (!first) return [];
  const program = { ...first, text: programOf(words) };
  const spellings = [words, [program, ...words.slice(1)]];
  const isOption = (index: number): boolean => words[index]?.text.startsWith('-') ?? false;
  for (let index = 1; index < MAX_WORDS_BEFORE_COMMAND && (isOption(index) || isOption(index - 1)); index++) {
    spellings.push([program, ...words.slice(index + 1)]);
  }
  return spellings;
}

/** Text that the command runs as shell code. A `computed` word is code that cannot be seen. */
export function scriptsOf(words: Word[]): Word[] {
  const program = programOf(words);
  const args = words.slice(1);
  const operands = args.filter(({ text }) => !/^[-+]/.test(text));
  if (program === 'env' && args.some(({ text }) => /^(-\w*S|--split)/.test(text))) return UNKNOWN_COMMAND;
  if (RUNS_ITS_TEXT.has(program)) {
    const text = args.map((word) => word.text.replace(/^(--$|\w+=(?=\S))/, '')).join(' ');
    return [{ text, kind: args.every(({ kind }) => kind === 'literal') ? 'literal' : 'computed' }];
  }
  if (!SHELLS.test(program) && program !== 'source' && program !== '.') return [];
  if (args.some(({ text }) => /^-[a-z]*c[a-z]*$/.test(text))) return operands;
  const [file] = operands;
  const readsItsInput =
    !file || file.kind === 'computed' || file.text.startsWith('/dev/') || args[0]?.text === '-s';
  return readsItsInput ? UNKNOWN_COMMAND : [];
}
