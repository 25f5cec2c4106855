// Starting the app for the user, in a project that the agent may never have set up.
import { SETUP_FLOW } from '#shared/features';
import type { AppReadiness } from '#shared/recording';
import { findStart, saysHowItStarts } from '../../app/detect/find-start';
import { SETTINGS_FILE } from '../../features/files/project-files';
import { withSettings } from '../../features/files/settings-text';
import type { Needs } from '../parts';

type Parts = Needs<'root' | 'files' | 'host' | 'stage'>;

export function readinessOf({ root, files, stage }: Parts): AppReadiness {
  const { settings, flowNames } = files.read();
  const known = { owesWarning: stage.owesWarning, hasSetupFlow: flowNames.includes(SETUP_FLOW) };
  if (saysHowItStarts(settings, root)) return known;
  const found = findStart(settings, root);
  return { ...known, suggestedStart: found?.command ?? '', foundIn: found?.source };
}

/** Starts the app as a check would find it, and gives its front page. The user has been shown any warning. */
export async function startForUser(
  parts: Parts,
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
  if (start) await files.edit((current) => withSettings(current, { start }));
  return url;
}
