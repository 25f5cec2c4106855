import { applyEdits, modify } from 'jsonc-parser';
import type { Feature, Wording } from '#shared/features';
import { wordingOf } from '../wording';
import type { ProjectFiles, SavedCheck } from './project-files';
import type { Writes } from './protected-files';

/** Has a check name its feature as that is now, and say what it was accepted for. The rest of its text stays. */
export function withLink(
  files: ProjectFiles,
  { path }: SavedCheck,
  feature: Pick<Feature, 'id' | 'description'>,
  acceptedFor: Wording,
): Writes {
  return withFields(files, path, {
    feature: feature.description,
    id: feature.id,
    accepted_for: wordingOf(acceptedFor),
  });
}

/** A field that is undefined is removed. */
export function withFields(files: ProjectFiles, path: string, fields: object): Writes {
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const text = Object.entries(fields).reduce(
    (edited, [name, value]) => applyEdits(edited, modify(edited, [name], value, { formattingOptions })),
    files.text(path) ?? '',
  );
  return new Map([[path, text]]);
}
