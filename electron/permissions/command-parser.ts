import type { Node, Parser } from '@vscode/tree-sitter-wasm';
// Rules are judged on the parsed command. The grammar and bash disagree in corners, so every doubt counts
// against the command: it is never `plain`, and it may run anything.
import { loadParser } from '../support/tree-sitter';
import { childrenOf, type Word, wordOf } from './command-words';
import { scriptsOf, spellingsOf, UNKNOWN_COMMAND, unwrapped } from './indirect-commands';

export interface ParsedCommand {
  /** The simple commands as written, also those inside substitutions. */
  parts: Word[][];
  /** All that it may run, in every spelling that a deny rule should meet. */
  reach: Word[][];
  /** Nothing happens but its parts: no redirection to a file, substitution, assignment or unknown syntax. */
  plain: boolean;
}

type CommandParser = (source: string) => ParsedCommand;

const MAX_SCRIPT_DEPTH = 3;

const PLAIN_STRUCTURE = new Set([
  'program',
  'list',
  'pipeline',
  'subshell',
  'redirected_statement',
  'negated_command',
  'if_statement',
  'elif_clause',
  'else_clause',
  'comment',
]);
const BUILT_IN_SYNTAX = new Set(['declaration_command', 'unset_command', 'test_command']);
const HARMLESS_REDIRECT = /^(\d?>& ?[12-]|(\d?>>?|&>>?|<) *\/dev\/null)$/;
const TEXT_THAT_NEVER_RUNS = new Set(['raw_string', 'comment', 'ansi_c_string']);
const RESERVED_WORDS = /^(!|\{|\}|if|then|elif|else|fi|do|done|while|until|for|case|esac|select|function)$/;

/** Characters that the grammar takes for blanks and bash does not, and a word continued on the next line. */
const MISREAD_ANYWHERE = /[^\S \t\n]|([^ \t]|\\[ \t])\\\n/;

/** Whether the grammar has skipped or split something between the children of `node` that bash would not. */
function hasMisreadGap(node: Node, source: string): boolean {
  const children = childrenOf(node);
  const oneLine = node.type === 'command' || node.type === 'redirected_statement';
  return children.slice(1).some((child, index) => {
    const gap = source.slice(children[index]?.endIndex, child.startIndex).replaceAll('\\\n', '');
    if (node.type === 'concatenation') return gap !== '';
    if (gap === '') return child.type === 'comment' || (oneLine && !child.type.endsWith('redirect'));
    return (oneLine ? /[^ \t]/ : /\S/).test(gap);
  });
}

function isMisread(node: Node, source: string): boolean {
  const takesWords = node.type === 'file_redirect' && node.childrenForFieldName('destination').length > 1;
  if (takesWords) return true;
  if (node.type === 'heredoc_redirect' && node.childForFieldName('argument')) return true;
  // Backticks nest by escaping, and the grammar overlooks them in several kinds of text.
  if (node.type === 'command_substitution') return /^\$?`.*[\\`#'"].*`$/s.test(node.text);
  if (node.type === 'heredoc_body') return !isQuotedHeredoc(node) && /`|\$\(/.test(node.text);
  if (node.type === 'expansion') return /`|[$<>]\(/.test(node.text);
  if (node.childCount === 0) {
    const text = node.text.replaceAll(/\\./gs, '');
    return node.isNamed && !TEXT_THAT_NEVER_RUNS.has(node.type) && /`|\$\(/.test(text);
  }
  return (
    (PLAIN_STRUCTURE.has(node.type) || /^(command|concatenation)$/.test(node.type)) &&
    hasMisreadGap(node, source)
  );
}

function isQuotedHeredoc(body: Node): boolean {
  const start = body.parent && childrenOf(body.parent).find(({ type }) => type === 'heredoc_start');
  return /['"\\]/.test(start?.text ?? '');
}

function wordsOf(command: Node): Word[] {
  const isWord = ({ type }: Node): boolean => type !== 'variable_assignment' && !type.endsWith('redirect');
  return childrenOf(command).filter(isWord).map(wordOf);
}

function isPlain(node: Node): boolean {
  if (node.type === 'file_redirect') return HARMLESS_REDIRECT.test(node.text);
  if (node.type === 'command') {
    return childrenOf(node).every((child) =>
      child.type === 'file_redirect' ? isPlain(child) : wordOf(child).kind !== 'computed',
    );
  }
  return !node.isNamed || (PLAIN_STRUCTURE.has(node.type) && childrenOf(node).every(isPlain));
}

function readTree(root: Node, source: string): { parts: Word[][]; doubtful: boolean } {
  const parts: Word[][] = [];
  let doubtful =
    root.hasError || MISREAD_ANYWHERE.test(source) || source.slice(0, root.startIndex).trim() !== '';
  const nodes = [root];
  for (let node = nodes.pop(); node; node = nodes.pop()) {
    doubtful ||= isMisread(node, source);
    if (node.type === 'command') parts.push(wordsOf(node));
    if (BUILT_IN_SYNTAX.has(node.type)) {
      parts.push(childrenOf(node).map(({ text }) => ({ text, kind: 'literal' })));
    }
    for (const child of childrenOf(node).reverse()) nodes.push(child);
  }
  doubtful ||= parts.some(([program]) => RESERVED_WORDS.test(program?.text ?? ''));
  return { parts, doubtful };
}

function parse(parser: Parser, source: string, depth: number): ParsedCommand {
  const tree = depth <= MAX_SCRIPT_DEPTH && parser.parse(source);
  if (!tree) return { parts: [], reach: [UNKNOWN_COMMAND], plain: false };
  const { parts, doubtful } = readTree(tree.rootNode, source);
  const plain = !doubtful && parts.length > 0 && isPlain(tree.rootNode);
  tree.delete();

  const commands = parts.flatMap(unwrapped);
  const inScripts = commands
    .flatMap(scriptsOf)
    .flatMap(({ text, kind }) => [
      ...parse(parser, text, depth + 1).reach,
      ...(kind === 'literal' ? [] : [UNKNOWN_COMMAND]),
    ]);
  const reach = [...commands.flatMap(spellingsOf), ...inScripts, ...(doubtful ? [UNKNOWN_COMMAND] : [])];
  return { parts, reach, plain };
}

export async function loadCommandParser(): Promise<CommandParser> {
  const parser = await loadParser('bash');
  return (source) => parse(parser, source, 0);
}
