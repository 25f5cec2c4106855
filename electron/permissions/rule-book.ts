import path from 'node:path';
import { z } from 'zod';
import { errorMessage } from '#shared/error-message';
import { type Effect, EFFECTS, type Mode, modeSchema, type RuleEntry } from '#shared/permissions';
import { readJsonFile, writeJsonFile } from '../storage/json-file';
import { parseRule, type Rule } from './rule';

export type RuleLists = Record<Effect, string[]>;

const ruleText = z.string().superRefine((text, context) => {
  try {
    parseRule({ effect: 'allow', text, scope: 'project' });
  } catch (error) {
    context.addIssue(errorMessage(error));
  }
});
const ruleList = z.array(ruleText).default([]);
const fileSchema = z.object({
  version: z.literal(1),
  mode: modeSchema.default('ask'),
  allow: ruleList,
  ask: ruleList,
  deny: ruleList,
});
type Stored = z.infer<typeof fileSchema>;

function rulesOf(lists: RuleLists, scope: RuleEntry['scope']): Rule[] {
  return EFFECTS.flatMap((effect) => lists[effect].map((text) => parseRule({ effect, text, scope })));
}

/** A project's rules and mode. They are stored in the data folder, where a repository cannot grant itself any. */
export class RuleBook {
  readonly #file: string;
  #stored: Rule[] = [];
  #passing: Rule[];

  constructor(projectFolder: string, launchRules: RuleLists = { allow: [], ask: [], deny: [] }) {
    this.#file = path.join(projectFolder, 'permissions.json');
    this.#passing = rulesOf(launchRules, 'launch');
    this.reload();
  }

  all(): Rule[] {
    return [...this.#stored, ...this.#passing];
  }

  forSession(sessionId: string | undefined): Rule[] {
    return this.all().filter((rule) => rule.scope !== 'session' || rule.sessionId === sessionId);
  }

  /** Another Relevo process, or the user's editor, may have changed the file. */
  reload(): Stored {
    const stored = readJsonFile(this.#file, fileSchema) ?? fileSchema.parse({ version: 1 });
    this.#stored = rulesOf(stored, 'project');
    return stored;
  }

  storeMode(mode: Mode): void {
    this.#change((stored) => (stored.mode = mode));
  }

  /** Adds all of them or, if one is malformed, none. */
  add(entries: RuleEntry[]): void {
    for (const rule of entries.map(parseRule)) {
      const { effect, text } = rule;
      if (rule.scope === 'project')
        this.#change((stored) => (stored[effect] = [...new Set([...stored[effect], text])]));
      else this.#passing = [...this.#passing.filter((each) => !isSame(each, rule)), rule];
    }
  }

  remove(entry: Omit<RuleEntry, 'scope'>): void {
    const { effect, text, sessionId } = entry;
    if (sessionId !== undefined) this.#passing = this.#passing.filter((each) => !isSame(each, entry));
    else this.#change((stored) => (stored[effect] = stored[effect].filter((each) => each.trim() !== text)));
  }

  #change(edit: (stored: Stored) => void): void {
    const stored = this.reload();
    edit(stored);
    writeJsonFile(this.#file, stored);
    this.reload();
  }
}

function isSame(a: Omit<RuleEntry, 'scope'>, b: Omit<RuleEntry, 'scope'>): boolean {
  return a.effect === b.effect && a.text === b.text && a.sessionId === b.sessionId;
}
