// Words as bash hands them to a program: with the quotes and escapes taken off.
import type { Node } from '@vscode/tree-sitter-wasm';

export interface Word {
  text: string;
  /** `pattern` expands to file names or alternatives; `computed` could be anything once the command runs. */
  kind: 'literal' | 'pattern' | 'computed';
}

const KINDS_BY_DOUBT = ['computed', 'pattern', 'literal'] as const;

function unquoted(text: string): Word {
  const active = text.replaceAll(/\\./gs, '');
  // The grammar lets a word hold some characters at which bash would end it or expand something.
  if (/[$`'"\s;&|<>()\\]/.test(active)) return { text, kind: 'computed' };
  const isPattern = /[*?[]|\{(?!\})/.test(active);
  return { text: text.replaceAll(/\\(.)/gs, '$1'), kind: isPattern ? 'pattern' : 'literal' };
}

function doubleQuoted(source: string): Word {
  const text = source.slice(1, -1);
  // A dollar sign at the end or before a space, as in a regular expression, expands nothing.
  if (/[`"]|\$(?![ |)]|$)/.test(text.replaceAll(/\\./gs, '_'))) return { text, kind: 'computed' };
  return { text: text.replaceAll(/\\(?:\n|([$`"\\]))/g, '$1'), kind: 'literal' };
}

function joined(parts: Word[], source: string): Word {
  const text = parts.map((part) => part.text).join('');
  const kind = KINDS_BY_DOUBT.find((each) => parts.some((part) => part.kind === each)) ?? 'computed';
  // `{}` reaches us in two halves, and means nothing to bash.
  return { text, kind: source === '{}' ? 'literal' : kind };
}

export function childrenOf(node: Node): Node[] {
  return node.children.filter((child) => child !== null);
}

export function wordOf(node: Node): Word {
  switch (node.type) {
    case 'word':
    case 'number':
      return unquoted(node.text);
    case 'raw_string':
      return { text: node.text.slice(1, -1), kind: 'literal' };
    case 'string':
      return doubleQuoted(node.text);
    case 'command_name':
    case 'concatenation':
      return joined(childrenOf(node).map(wordOf), node.text);
    default:
      return { text: node.text, kind: 'computed' };
  }
}
