// Starting the app for the user, in a project that the agent may never have set up.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { SETUP_FLOW } from '#shared/features';
import type { AppReadiness } from '#shared/recording';
import { readJsonFile } from '../../storage/json-file';
import type { ProofParts } from '../assemble';
import { SETTINGS_FILE, toFileText } from '../files/project-files';

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()).default({}) });

export function readinessOf({ root, files, stage }: ProofParts): AppReadiness {
  const { settings, flowNames } = files.read();
  const known = { owesWarning: stage.owesWarning, hasSetupFlow: flowNames.includes(SETUP_FLOW) };
  if (settings.start || fs.existsSync(path.join(root, 'init.sh'))) return known;
  const scripts =
    readJsonFile(path.join(root, 'package.json'), manifestSchema, 'package.json')?.scripts ?? {};
  const script = ['dev', 'start', 'serve'].find((name) => name in scripts);
  return { ...known, suggestedStart: script ? `npm run ${script}` : '' };
}

/** Starts the app as a check would find it, and gives its front page. The user has been shown any warning. */
export async function startForUser(
  parts: ProofParts,
  start: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  const { files, stage, host } = parts;
  const settings = { ...files.read().settings, ...(start && { start }) };
  if (settings.pages === false)
    throw new Error(`This project has no web page: ${SETTINGS_FILE} says "pages": false.`);
  await stage.noteWarned();
  await stage.stopApp();
  const url = await stage.use({ signal, replays: false, settings }, async (_scene, stopped) => {
    await host.main.reset(stopped);
    host.main.data?.noteUseByHand();
    return host.main.url;
  });
  if (!url) throw new Error('The app started, but serves no page.');
  if (start) await files.edit(() => new Map([[SETTINGS_FILE, toFileText({ version: 1, ...settings })]]));
  return url;
}
