// The ways in which a source file is broken on purpose.
import path from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import { type PlantedFault, quoted } from '#shared/challenge';
import { loadParser } from '../../support/tree-sitter';

/** `text` takes the place of the source from `start` to `end`. */
export interface Fault extends PlantedFault {
  start: number;
  end: number;
  text: string;
}

type Edit = Pick<Fault, 'kind' | 'start' | 'end' | 'text'>;

const GRAMMARS: Record<string, string> = {
  javascript: '.js .mjs .cjs .jsx',
  typescript: '.ts .mts .cts',
  tsx: '.tsx',
  python: '.py',
  ruby: '.rb',
  go: '.go',
  rust: '.rs',
  java: '.java',
  php: '.php',
  'c-sharp': '.cs',
  cpp: '.c .cc .cpp',
};
const CHECK_FLAG = 'RELEVO_CHECK';
const CHOOSES =
  /^(if|unless|elif_clause|(if|unless)_(statement|expression|modifier)|ternary_expression|conditional(_expression)?)$/;
const NUMBER = /^(number|integer|int_literal|(decimal_)?integer_literal|number_literal)$/;
const BOOLEAN = /^(true|false|boolean(_literal)?)$/;
const CALL = /^(call(_expression)?|method_invocation|invocation_expression|member_call_expression)$/;
const ONLY_LOGS = /^(await )?(console|log(ger|ging)?|fmt|System\.(out|err))\.|^(print|puts|println!)\b|^["']/;
const WRITES =
  /\b(INSERT INTO|UPDATE \w+ SET|DELETE FROM)\b|\b(save|insert|upsert|update|create|destroy|commit|setItem|(write|append)File)\w*!?\(/i;
const SENDS_WRITE = /^fetch\(.*\bmethod:\s*["'`](POST|PUT|PATCH|DELETE)/is;
/** White space, and lines that are only a comment. */
const LAYOUT = /^[ \t]*(\/\/|# |-- |\/\*.*\*\/$|<!--.*-->$).*|\s/gm;
const OPPOSITES: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };

function grammarOf(file: string): string | undefined {
  return Object.keys(GRAMMARS).find((name) => GRAMMARS[name]?.split(' ').includes(path.extname(file)));
}

function isStatement(node: Node, grammar: string): boolean {
  // Ruby's grammar has no node for a statement.
  if (grammar === 'ruby')
    return (
      /^(call|assignment)$/.test(node.type) &&
      /^(body_statement|then|else|program)$/.test(node.parent?.type ?? '')
    );
  return node.type === 'expression_statement' && !CHOOSES.test(node.firstChild?.type ?? '');
}

function editOf(node: Node, grammar: string): Edit | undefined {
  const over = ({ startIndex: start, endIndex: end }: Node, kind: Edit['kind'], text: string): Edit => ({
    kind,
    start,
    end,
    text,
  });
  const condition = CHOOSES.test(node.type) && node.childForFieldName('condition');
  if (condition)
    return over(condition, 'negate', `(${grammar === 'python' ? 'not ' : '!'}(${condition.text}))`);
  if (NUMBER.test(node.type) && /^\d{1,9}$/.test(node.text))
    return over(node, 'constant', String(Number(node.text) + 1));
  if (BOOLEAN.test(node.type) && node.isNamed && OPPOSITES[node.text])
    return over(node, 'constant', OPPOSITES[node.text] ?? '');
  if (CALL.test(node.type) && SENDS_WRITE.test(node.text))
    return over(node, 'swallow', 'Promise.resolve(Response.json({}))');
  // A statement that spans a whole handler says little when it goes, and the lines inside it are tried anyway.
  const isSmall =
    node.endPosition.row - node.startPosition.row < 2 ||
    (WRITES.test(node.text) && !/=>|function/.test(node.text));
  if (!isStatement(node, grammar) || !isSmall || ONLY_LOGS.test(node.text)) return undefined;
  const nothing = { python: 'pass', ruby: 'nil' }[grammar] ?? '{}';
  return over(node, WRITES.test(node.text) ? 'swallow' : 'drop', nothing);
}

const lineAt = (source: string, index: number): number => source.slice(0, index).split('\n').length;

/** Nothing, where the edit would touch a line that reads the flag which keeps the app from real services. */
function faultOf(file: string, source: string, edit: Edit): Fault[] {
  const lineEnd = source.indexOf('\n', edit.end);
  const lines = source.slice(source.lastIndexOf('\n', edit.start) + 1, lineEnd === -1 ? undefined : lineEnd);
  if (lines.includes(CHECK_FLAG) || edit.text.includes(CHECK_FLAG)) return [];
  const [from, to] = [quoted(source.slice(edit.start, edit.end)), quoted(edit.text)];
  return [
    { ...edit, file, line: lineAt(source, edit.start), from, to, source: quoted(lines.split('\n')[0] ?? '') },
  ];
}

/** Empty for a language that the parser's package lacks. */
export async function faultsIn(file: string, source: string): Promise<Fault[]> {
  const grammar = grammarOf(file);
  const tree = grammar && (await loadParser(grammar)).parse(source);
  if (!grammar || !tree) return [];
  const edits: Edit[] = [];
  const nodes = [tree.rootNode];
  for (let node = nodes.pop(); node; node = nodes.pop()) {
    const edit = editOf(node, grammar);
    if (edit) edits.push(edit);
    // Types are gone before the code runs.
    if (!/type_(annotation|alias_declaration)|interface_declaration/.test(node.type))
      nodes.push(...node.children.filter((child) => child !== null).reverse());
  }
  tree.delete();
  return edits.flatMap((edit) => faultOf(file, source, edit));
}

/** The reverse of each hunk of a patch with no context, in any language, where the file still has its lines once. */
export function revertedHunks(file: string, source: string, patch: string): Fault[] {
  return patch
    .split(/^@@ .*\n/m)
    .slice(1)
    .flatMap((hunk) => {
      const side = (sign: string): string =>
        hunk
          .split('\n')
          .flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []))
          .join('\n');
      const [added, start] = [side('+'), source.indexOf(side('+'))];
      const isOnlyLayout = added.replaceAll(LAYOUT, '') === side('-').replaceAll(LAYOUT, '');
      const isWholeFile = added.trim() === source.trim();
      if (isOnlyLayout || isWholeFile || start === -1 || start !== source.lastIndexOf(added)) return [];
      return faultOf(file, source, { kind: 'revert', start, end: start + added.length, text: side('-') });
    });
}

export function withFault(source: string, { start, end, text }: Fault): string {
  return source.slice(0, start) + text + source.slice(end);
}
