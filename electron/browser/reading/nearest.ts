import type { Target } from '#shared/steps';
import { clip } from '../clip';
import { flatten, type Item, lineOf } from './snapshot-tree';

function letterPairs(text: string): Set<string> {
  const lower = text.toLowerCase();
  return new Set(Array.from({ length: lower.length - 1 }, (_, at) => lower.slice(at, at + 2)));
}

/** The few lines most like a target that matched nothing. */
export function nearest(snapshot: Item[], target: Target): string[] {
  const wanted = letterPairs(
    target.name ??
      target.label ??
      target.placeholder ??
      target.text ??
      target.has_text ??
      target.test_id ??
      target.css ??
      '',
  );
  const scoreOf = ({ role, name = '', text = '' }: Item): number =>
    letterPairs(name + text).intersection(wanted).size / Math.max(1, wanted.size) +
    (role === target.role ? 0.5 : 0);
  return flatten(snapshot)
    .map((item) => ({ item, score: scoreOf(item) }))
    .filter(({ score }) => score >= 0.5)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, 5)
    .map(({ item }) => `- ${clip(lineOf(item), 160)}`);
}
