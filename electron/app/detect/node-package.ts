import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { readJsonFile } from '../../storage/json-file';
import { SetupError } from '../../support/setup-error';

/** Each install leaves the lock file as it is. */
const MANAGERS = [
  { name: 'pnpm', locks: ['pnpm-lock.yaml'], install: 'pnpm install --frozen-lockfile' },
  { name: 'yarn', locks: ['yarn.lock'], install: 'yarn install --frozen-lockfile' },
  { name: 'bun', locks: ['bun.lock', 'bun.lockb'], install: 'bun install --frozen-lockfile' },
  { name: 'npm', locks: ['package-lock.json', 'npm-shrinkwrap.json'], install: 'npm install --no-save' },
] as const;

const texts = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.object({
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  packageManager: z.string().catch(''),
  workspaces: z.unknown().optional(),
});

export interface NodePackage {
  scripts: Record<string, string>;
  manager: (typeof MANAGERS)[number]['name'];
  /** A command that installs the dependencies unless they are there. Missing for a package that has none. */
  ensureInstalled?: string;
  isInstalled: boolean;
  dependencies: string[];
  hasWorkspaces: boolean;
}

function readManifest(folder: string): z.infer<typeof manifestSchema> | undefined {
  try {
    return readJsonFile(path.join(folder, 'package.json'), manifestSchema);
  } catch (error) {
    // The package manager names the fault better, once a command runs.
    if (error instanceof SetupError) return undefined;
    throw error;
  }
}

/** The package in `folder`, if there is one. */
export function readPackage(folder: string): NodePackage | undefined {
  const manifest = readManifest(folder);
  if (!manifest) return undefined;
  const has = (name: string): boolean => fs.existsSync(path.join(folder, name));
  const named = MANAGERS.find(({ name }) => manifest.packageManager.startsWith(`${name}@`));
  const { name, locks, install } = named ?? MANAGERS.find((each) => each.locks.some(has)) ?? MANAGERS[3];
  const { scripts, dependencies, devDependencies, workspaces } = manifest;
  const names = Object.keys({ ...dependencies, ...devDependencies });
  const hasWorkspaces = Boolean(workspaces) || has('pnpm-workspace.yaml');
  const needsInstall = names.length > 0 || hasWorkspaces;
  // Yarn's Plug'n'Play keeps no node_modules.
  const marker = has('.pnp.cjs') ? '.pnp.cjs' : 'node_modules';
  const command = name === 'npm' || locks.some(has) ? install : `${name} install`;
  return {
    scripts,
    manager: name,
    dependencies: names,
    hasWorkspaces,
    ensureInstalled: needsInstall ? `test -e ${marker} || ${command}` : undefined,
    isInstalled: !needsInstall || has(marker),
  };
}
