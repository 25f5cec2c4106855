// How an app starts when its project has told other tools, but not Relevo.
import fs from 'node:fs';
import path from 'node:path';
import type { FoundCommand } from '#shared/existing-app';
import type { AppSettings } from '#shared/features';
import { LAUNCH_FILE, launchServers } from './launch-file';
import { readPackage } from './node-package';
import { playwrightConfigs } from './playwright-config';
import { commandOfServers } from './server';

const START_SCRIPTS = ['dev', 'start:dev', 'develop', 'start', 'serve', 'preview'];
const USES_PACKAGES = /\b(npm|npx|pnpm|yarn|bunx?|node)\s/;
const INSTALLS = /\b(npm|pnpm|yarn|bun) (install|ci|i)\b/;

function fromLaunchFile(root: string): FoundCommand | undefined {
  const command = commandOfServers(root, launchServers(root));
  return command ? { command, source: LAUNCH_FILE } : undefined;
}

function fromPlaywright(root: string): FoundCommand | undefined {
  const [config] = playwrightConfigs(root);
  const servers = config?.servers.flatMap(({ command, ...rest }) => (command ? { command, ...rest } : []));
  const command = servers?.length === config?.servers.length && commandOfServers(root, servers ?? []);
  return config && command ? { command, source: config.file } : undefined;
}

function fromScripts(root: string): FoundCommand | undefined {
  const found = readPackage(root);
  const name = START_SCRIPTS.find((each) => found?.scripts[each]);
  return found && name ? { command: `${found.manager} run ${name}`, source: 'package.json' } : undefined;
}

/** Whether the project has told Relevo how it starts, or that nothing does. */
export function saysHowItStarts(settings: AppSettings, root: string): boolean {
  return Boolean(settings.start) || settings.pages === false || fs.existsSync(path.join(root, 'init.sh'));
}

/** Undefined for a project that says how it starts, and for one in which nothing is found. */
export function findStart(settings: AppSettings, root: string): FoundCommand | undefined {
  if (saysHowItStarts(settings, root)) return undefined;
  return fromLaunchFile(root) ?? fromPlaywright(root) ?? fromScripts(root);
}

/**
 * The settings that start the app: with what was found, and with an install ahead of a command that needs one.
 * `anywhere` is for settings that will be used in another clone.
 */
export function withFoundStart(settings: AppSettings, root: string, { anywhere = false } = {}): AppSettings {
  const start = settings.start || findStart(settings, root)?.command;
  if (!start) return settings;
  const found = readPackage(root);
  // An install within parentheses is that of a package in another folder.
  const needsInstall =
    USES_PACKAGES.test(start) && !INSTALLS.test(start.replaceAll(/\(test -e [^)]*\)/g, ''));
  const install = needsInstall && (anywhere || !found?.isInstalled) && found?.ensureInstalled;
  return { ...settings, start: install ? `${install} || exit; ${start}` : start };
}

export function describeFoundStart({ command, source }: FoundCommand): string {
  return `The project has no \`start\` setting and no init.sh, so Relevo starts it with \`${command}\`, found in ${source}.`;
}
