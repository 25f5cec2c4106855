// Puts back a change that Relevo undid, on top of whatever has been done to the files since.
import { isDeepStrictEqual } from 'node:util';
import { type Feature, FEATURE_LIST_FILE, keyOf } from '#shared/features';
import { SetupError } from '../../support/setup-error';
import { renamesBetween } from '../wording';
import type { DisplacedFile } from './displaced-store';
import {
  appendAsWritten,
  featuresAsWritten,
  moveFeature,
  parseFeatureList,
  removeFeature,
  setFields,
} from './feature-list';
import type { ProjectFiles } from './project-files';
import type { Writes } from './protected-files';
import { digestOf } from './snapshot';

/** Each feature's fields as they are written, under the name that it has in `base`. */
function sideOf(text: string, base: Feature[]): Map<string, Record<string, unknown>> {
  const [features, written] = [parseFeatureList(text), featuresAsWritten(text)];
  const renames = renamesBetween(base, features);
  return new Map(features.map((each, index) => [keyOf(renames.get(each) ?? each), written[index] ?? {}]));
}

/** The displaced text, with what has changed between `base` and `current`. Where both changed a field, the later stands. */
function mergeLists(texts: Record<'base' | 'displaced' | 'current', string>): string {
  const features = parseFeatureList(texts.base);
  const base = sideOf(texts.base, features);
  const current = sideOf(texts.current, features);
  let text = texts.displaced;
  const names = [...sideOf(text, features).keys()];

  for (const name of base.keys().filter((each) => !current.has(each) && names.includes(each))) {
    text = removeFeature(text, names.indexOf(name));
    names.splice(names.indexOf(name), 1);
  }
  for (const [name, fields] of current) {
    const old = base.get(name);
    const changes = Object.entries(fields).filter(
      ([field, value]) => !isDeepStrictEqual(value, old?.[field]),
    );
    if (changes.length === 0) continue;
    if (names.includes(name)) {
      text = setFields(text, new Map([[names.indexOf(name), Object.fromEntries(changes)]]));
    } else if (!old || changes.some(([field]) => field !== 'passes')) {
      text = appendAsWritten(text, [fields]);
      names.push(name);
    }
  }

  const order = [...current.keys()].filter((name) => names.includes(name));
  const unmoved = [...new Set([...base.keys(), ...order])].filter((name) => order.includes(name));
  const wanted = isDeepStrictEqual(order, unmoved)
    ? []
    : names.map((name) => (current.has(name) ? (order.shift() ?? name) : name));
  for (const [to, name] of wanted.entries()) {
    const from = names.indexOf(name);
    if (from === to) continue;
    text = moveFeature(text, from, to);
    names.splice(to, 0, ...names.splice(from, 1));
  }
  parseFeatureList(text);
  return text;
}

/** Throws, so that nothing is written and the version stays kept, where a later change would be lost. */
export function putBack(displaced: DisplacedFile[], files: ProjectFiles): Writes {
  const versionOf = ({ path, before, after }: DisplacedFile): Buffer | string | undefined => {
    const now = files.snapshot.get(path)?.bytes;
    if ([before, after].map(digestOf).includes(digestOf(now))) return after;
    const refusal = `${path} has changed since, and the two changes do not go together. Nothing was put back: copy what you need from the diff.`;
    if (path !== FEATURE_LIST_FILE || !after || !now) throw new Error(refusal);
    try {
      return mergeLists({ base: before?.toString() ?? '[]', displaced: String(after), current: String(now) });
    } catch (cause) {
      throw cause instanceof SetupError ? new Error(`${refusal} ${cause.message}`, { cause }) : cause;
    }
  };
  return new Map(displaced.map((file) => [file.path, versionOf(file)]));
}
