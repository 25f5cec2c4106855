// Reads the feature list, and edits its text in place so that comments, spacing and other fields stay.
import { applyEdits, type Edit, findNodeAtLocation, getNodeValue, type Node, parseTree } from 'jsonc-parser';
import { z } from 'zod';
import {
  type Feature,
  FEATURE_LIST_FILE,
  featureSchema,
  keyOf,
  MAX_FEATURES,
  type NewFeature,
} from '#shared/features';
import { parseJsonText } from '../../storage/json-file';

export const EMPTY_LIST = '[]\n';

const LIST_KEY = 'features';
/** What other harnesses call these fields. */
const OTHER_NAMES = {
  description: { names: ['title', 'name'], schema: z.string().trim().min(1) },
  steps: {
    names: ['acceptance_criteria', 'acceptanceCriteria', 'acceptance', 'verification'],
    schema: z.array(z.string()),
  },
};

function withUsualNames(feature: unknown): unknown {
  const { data: fields } = z.record(z.string(), z.unknown()).safeParse(feature);
  if (!fields) return feature;
  const standIns = Object.entries(OTHER_NAMES).map(([usual, { names, schema }]) => [
    usual,
    fields[usual] ?? names.map((name) => fields[name]).find((value) => schema.safeParse(value).success),
  ]);
  return { ...fields, ...Object.fromEntries(standIns) };
}

const listSchema = z
  .array(
    z.preprocess(withUsualNames, featureSchema),
    'The list must be an array of features, or an object with one under "features".',
  )
  .max(MAX_FEATURES, `A list holds at most ${MAX_FEATURES} features.`)
  .superRefine((features, context) => {
    const numbers = new Map<string, number>();
    for (const [index, feature] of features.entries()) {
      const earlier = numbers.get(keyOf(feature));
      const field = feature.id === undefined ? 'description' : 'id';
      const message = `duplicate of feature ${earlier} (${JSON.stringify(feature[field])})`;
      if (earlier) context.addIssue({ code: 'custom', path: [index, field], message });
      numbers.set(keyOf(feature), index + 1);
    }
  });

export function parseFeatureList(text: string): Feature[] {
  if (treeOf(text)?.type !== 'object') return parseJsonText(text, listSchema, FEATURE_LIST_FILE);
  return parseJsonText(text, z.object({ [LIST_KEY]: listSchema }), FEATURE_LIST_FILE)[LIST_KEY];
}

const treeOf = (text: string): Node | undefined => parseTree(text, [], { allowTrailingComma: true });

/** Where an object repeats a field, its last value counts, as in any JSON reader. */
const fieldOf = (object: Node, name: string): Node | undefined =>
  object.children?.findLast((each) => each.children?.[0]?.value === name);

function listNode(text: string): Node {
  const tree = treeOf(text);
  const list = tree?.type === 'object' ? fieldOf(tree, LIST_KEY)?.children?.[1] : tree;
  if (list?.type !== 'array') throw new Error(`${FEATURE_LIST_FILE} holds no array of features.`);
  return list;
}

function featureNode(list: Node, index: number): Node {
  const node = list.children?.[index];
  if (!node) throw new Error(`${FEATURE_LIST_FILE} has no feature ${index + 1}.`);
  return node;
}

/** Every field of each feature, also those that Relevo does not know. */
export function featuresAsWritten(text: string): Record<string, unknown>[] {
  return (listNode(text).children ?? []).map((node) => getNodeValue(node) as Record<string, unknown>);
}

const endOf = (node: Node): number => node.offset + node.length;

function layoutOf(text: string): { eol: string; indent: string } {
  return { eol: text.includes('\r\n') ? '\r\n' : '\n', indent: /^[ \t]+(?=\S)/m.exec(text)?.[0] ?? '  ' };
}

/** The line break and indentation before a node that starts its line, or a space. */
function gapBefore(text: string, node: Node): string {
  const lineStart = text.lastIndexOf('\n', node.offset) + 1;
  const before = text.slice(lineStart, node.offset);
  return lineStart > 0 && before.trim() === '' ? layoutOf(text).eol + before : ' ';
}

function fieldEdit(text: string, feature: Node, name: string, value: unknown): Edit {
  const field = fieldOf(feature, name);
  const neighbour = field ?? feature.children?.at(-1) ?? feature;
  const gap = gapBefore(text, neighbour);
  const source = JSON.stringify(value, null, gap === ' ' ? '' : layoutOf(text).indent).replaceAll('\n', gap);
  const old = field?.children?.[1];
  return old
    ? { offset: old.offset, length: old.length, content: source }
    : { offset: endOf(neighbour), length: 0, content: `,${gap}"${name}": ${source}` };
}

/** `changes` maps a feature's index to its new field values. */
export function setFields(text: string, changes: ReadonlyMap<number, Partial<Feature>>): string {
  const list = listNode(text);
  const edits = [...changes].flatMap(([index, fields]) =>
    Object.entries(fields).map(([name, value]) => fieldEdit(text, featureNode(list, index), name, value)),
  );
  return applyEdits(text, edits);
}

export function appendFeatures(text: string, features: readonly NewFeature[]): string {
  return appendAsWritten(
    text,
    features.map((feature) => ({ ...feature, passes: false })),
  );
}

export function appendAsWritten(text: string, features: readonly object[]): string {
  const list = listNode(text);
  const { eol, indent } = layoutOf(text);
  const margin = list.parent ? eol + indent : eol;
  const added = features
    .map((feature) => `\n${JSON.stringify(feature, null, indent)}`)
    .join(',')
    .replaceAll('\n', margin + indent);
  const last = list.children?.at(-1);
  const edit = last
    ? { offset: endOf(last), length: 0, content: `,${added}` }
    : { offset: list.offset + 1, length: 0, content: added + margin };
  return applyEdits(text, [edit]);
}

export function removeFeature(text: string, index: number): string {
  const list = listNode(text);
  const node = featureNode(list, index);
  const next = findNodeAtLocation(list, [index + 1]);
  // The library's own removal would take the next feature's comments too.
  const comma = /^\s*,/.exec(text.slice(endOf(node)))?.[0];
  if (next && !comma) return text.slice(0, node.offset) + text.slice(next.offset);
  const gap = gapBefore(text, node);
  const start = node.offset - (gap === ' ' ? 0 : gap.length);
  const rest = text.slice(0, start) + text.slice(endOf(node) + (comma?.length ?? 0));
  const previous = list.children?.[index - 1];
  if (comma || !previous) return rest;
  return rest.slice(0, endOf(previous)) + rest.slice(endOf(previous)).replace(/^\s*,/, '');
}

const BLOCK_COMMENT = String.raw`/\*(?:(?!\*/)[^])*\*/`;
const GAP_TOKENS = new RegExp(String.raw`//[^\r\n]*|${BLOCK_COMMENT}|\r?\n|,`, 'g');

/** A feature with its own comments: those directly above it, and those that end its last line. */
interface Slot {
  start: number;
  end: number;
  body: string;
  /** The comments after it, without the comma that may stand among them. */
  tail: string;
  hasComma: boolean;
}

function slotsOf(text: string, list: Node): Slot[] {
  const nodes = list.children ?? [];
  const tokensIn = (from: number, to: number): { text: string; start: number; end: number }[] =>
    [...text.slice(from, to).matchAll(GAP_TOKENS)].map(({ 0: token, index }) => ({
      text: token,
      start: from + index,
      end: from + index + token.length,
    }));
  const isBreak = (token?: { text: string }): boolean => token?.text.trim() === '';
  return nodes.map((node, index) => {
    const [previous, next] = [nodes[index - 1], nodes[index + 1]];
    const above = tokensIn(previous ? endOf(previous) : list.offset + 1, node.offset);
    // A comment that a blank line sets apart heads a part of the list, and stays where it is.
    const border = above.findLastIndex(
      (token, at) => token.text === ',' || (isBreak(token) && isBreak(above[at - 1])),
    );
    const own = above.slice(Math.max(border, above.findIndex(isBreak)) + 1);
    const start = own.find((token) => !isBreak(token))?.start ?? node.offset;

    const after = tokensIn(endOf(node), next?.offset ?? endOf(list) - 1);
    const lineEnd = after.findIndex(isBreak);
    const onItsLine = lineEnd === -1 ? [] : after.slice(0, lineEnd);
    const end = onItsLine.at(-1)?.end ?? endOf(node);
    const comma = onItsLine.find((token) => token.text === ',');
    const tail = text.slice(endOf(node), comma?.start ?? end) + text.slice(comma?.end ?? end, end);
    return { start, end, body: text.slice(start, endOf(node)), tail, hasComma: comma !== undefined };
  });
}

export function moveFeature(text: string, from: number, to: number): string {
  const list = listNode(text);
  featureNode(list, from);
  const slots = slotsOf(text, list);
  const order = slots.toSpliced(from, 1).toSpliced(to, 0, ...slots.slice(from, from + 1));
  const pieces = slots.map((slot, index) => {
    const { body, tail } = order[index] ?? slot;
    const between = text.slice(slot.end, slots[index + 1]?.start);
    // A line comment would swallow what follows it.
    const lineBreak = tail.includes('//') && !/^[ \t]*\r?\n/.test(between) ? layoutOf(text).eol : '';
    return body + (slot.hasComma ? ',' : '') + tail + lineBreak + between;
  });
  return text.slice(0, slots[0]?.start) + pieces.join('');
}
