import {
  adviceOnUnknown,
  fillPlaceholders,
  isPatternPath,
  keptJsonName,
  mapStrings,
  type Placeholder,
} from '#shared/placeholders';
import type { Step } from '#shared/steps';
import { escapeForPattern } from '../portable/matching';
import type { TabSet } from '../tabs/tab-set';

/** The step with its placeholders filled in, at the moment that it runs. A value is never read for placeholders again. */
export function fillIn(
  step: Step,
  { scenario, user, device }: TabSet,
  secretOf: (name: string) => string,
): Step {
  function textOf(placeholder: Placeholder): string {
    switch (placeholder.kind) {
      case 'unique':
        return scenario.unique;
      case 'user':
        return user;
      case 'today':
        return scenario.day(placeholder.days, device.timezone);
      case 'secret':
        return secretOf(placeholder.name);
      case 'kept':
        if (scenario.kept.has(placeholder.name)) return scenario.textOf(placeholder.name);
        throw new Error(adviceOnUnknown(placeholder.name, scenario.kept.keys()));
    }
  }
  return mapStrings(step, (text, path) => {
    const kept = keptJsonName(text, path);
    if (kept !== undefined && scenario.kept.has(kept)) return scenario.kept.get(kept);
    const isPattern = isPatternPath(path);
    return fillPlaceholders(text, (placeholder) =>
      isPattern ? escapeForPattern(textOf(placeholder)) : textOf(placeholder),
    );
  });
}
