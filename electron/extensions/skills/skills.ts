import fs from 'node:fs';
import path from 'node:path';
import { errorMessage } from '#shared/error-message';
import type { Attachment } from '#shared/events';
import type { ExtensionScope } from '#shared/ipc/extensions';
import { SetupError } from '../../support/setup-error';
import { pathWithin } from '../../workspace/files/confinement';
import { listing } from '../listing';
import { parseSkillFile, type SkillFile } from './skill-file';

const FOLDERS = ['.agents/skills', '.claude/skills'];
const MAX_FILE_BYTES = 200_000;
const MAX_LISTED_FILES = 50;
const NOTICE_CHARS = 6000;

export interface Skill extends SkillFile {
  scope: ExtensionScope;
  /** Its SKILL.md, with every link resolved. */
  file: string;
}

/** A skill's instructions, with where its other files are. */
export function skillText({ name, body, file }: Skill, argumentText = ''): string {
  const folder = path.dirname(file);
  const others = fs
    .globSync('{*,*/*,*/*/*}', {
      cwd: folder,
      withFileTypes: true,
      exclude: (entry) => entry.name === 'node_modules',
    })
    .filter((entry) => entry.isFile())
    .map((entry) => pathWithin(folder, path.join(entry.parentPath, entry.name)))
    .filter((other) => other !== 'SKILL.md')
    .slice(0, MAX_LISTED_FILES);
  const files =
    others.length > 0 ? ` Read its files with the skill tool as needed: ${others.join(', ')}.` : '';
  const filled = body
    .replaceAll('$ARGUMENTS', () => argumentText)
    .replaceAll('${CLAUDE_SKILL_DIR}', () => folder);
  return `Follow the skill "${name}", which is in ${folder}.${files}\n\n${filled}`;
}

/** The project's skills and the user's. They are looked for at each use, so a new one needs no restart. */
export class Skills {
  readonly #places: Record<ExtensionScope, string>;
  readonly #parsed = new Map<string, { stamp: string; skill: Promise<SkillFile> }>();

  constructor(places: Record<ExtensionScope, string>) {
    this.#places = places;
  }

  /** Of two with one name, the project's counts. */
  async list(): Promise<{ skills: Skill[]; problems: string[] }> {
    const skills = new Map<string, Skill>();
    const problems = new Set<string>();
    for (const scope of ['project', 'user'] as const) {
      for (const file of FOLDERS.flatMap((folder) => skillFilesIn(path.join(this.#places[scope], folder)))) {
        try {
          const skill = await this.#read(file, scope);
          if (!skills.has(skill.name)) skills.set(skill.name, skill);
        } catch (error) {
          problems.add(
            `${pathWithin(this.#places.project, file) ?? file} is left out: ${errorMessage(error)}`,
          );
        }
      }
    }
    return { skills: [...skills.values()], problems: [...problems] };
  }

  /** For the model. Empty when there are none. */
  async describe(): Promise<string> {
    const skills = (await this.list()).skills.filter(({ isForModel }) => isForModel);
    if (skills.length === 0) return '';
    return `Skills. When one fits the task, load it with the skill tool before you start:\n${listing(skills, NOTICE_CHARS)}`;
  }

  /** What goes with a message that begins with a skill's slash command. */
  async calledBy(text: string): Promise<Attachment[]> {
    const [, name, argumentText] = /^\s*\/([^\s/]+)(?:\s+([^]*))?$/.exec(text) ?? [];
    if (!name) return [];
    const { skills, problems } = await this.list();
    const skill = skills.find((each) => each.name === name && each.isCommand);
    if (skill) return [{ label: `Skill ${name}`, text: skillText(skill, argumentText) }];
    const problem = problems.find((each) => each.replaceAll('\\', '/').includes(`/${name}/SKILL.md`));
    if (problem) throw new SetupError(problem);
    return [];
  }

  async #read(found: string, scope: ExtensionScope): Promise<Skill> {
    const file = fs.realpathSync.native(found);
    if (scope === 'project' && !pathWithin(this.#places.project, file))
      throw new Error('it is a link to a place outside the project.');
    const stats = fs.statSync(file);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES)
      throw new Error(`it is not a file of at most ${MAX_FILE_BYTES} bytes.`);
    const stamp = `${stats.ctimeMs} ${stats.size}`;
    const known = this.#parsed.get(found);
    const skill =
      known?.stamp === stamp
        ? known.skill
        : parseSkillFile(fs.readFileSync(file), path.basename(path.dirname(found)));
    this.#parsed.set(found, { stamp, skill });
    return { ...(await skill), scope, file };
  }
}

function skillFilesIn(folder: string): string[] {
  try {
    const files = fs.readdirSync(folder).map((name) => path.join(folder, name, 'SKILL.md'));
    return files.filter((file) => fs.existsSync(file)).sort();
  } catch {
    return [];
  }
}
