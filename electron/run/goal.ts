// The goal is kept in the project, where every session can read it and none can change it.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { errorMessage } from '#shared/error-message';
import { RELEVO_FOLDER } from '#shared/features';
import type { Checkout } from '../checkout/checkout';
import { putFile } from '../features/files/snapshot';
import { SetupError } from '../support/setup-error';

export const GOAL_FILE = `${RELEVO_FOLDER}/goal.md`;
/** Where Anthropic's autonomous-coding quickstart keeps its goal. */
const QUICKSTART_GOAL_FILE = 'app_spec.txt';
const BETWEEN_GOALS = '\n\n<!-- next goal -->\n\n';

/** The same words give the same goal, however their file was saved. */
export const tidyGoal = (text: string): string => text.replaceAll(/\r\n?/g, '\n').trim();

export function readSpec(file: string): string {
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync(file);
  } catch (cause) {
    throw new SetupError(`The spec cannot be read: ${errorMessage(cause)}`, { cause });
  }
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new SetupError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const goal = tidyGoal(bytes.toString('utf8'));
  if (!goal) throw new SetupError(`${file} is empty.`);
  return goal;
}

function goalsIn(root: string, name: string): string[] {
  const file = path.join(root, name);
  const isFile = fs.lstatSync(file, { throwIfNoEntry: false })?.isFile();
  return isFile ? tidyGoal(fs.readFileSync(file, 'utf8')).split(BETWEEN_GOALS) : [];
}

/** The files that say what the project is for, and the goals in them, oldest first. */
export function savedGoals(root: string): { files: string[]; goals: string[] } {
  const files = [QUICKSTART_GOAL_FILE, GOAL_FILE].filter((name) => goalsIn(root, name).length > 0);
  return { files, goals: files.flatMap((name) => goalsIn(root, name)) };
}

export async function saveGoal({ root, proof }: Checkout, goal: string): Promise<void> {
  const goals = new Set([...goalsIn(root, GOAL_FILE), goal]);
  await proof.trustFiles(async () => putFile(root, GOAL_FILE, `${[...goals].join(BETWEEN_GOALS)}\n`));
}
