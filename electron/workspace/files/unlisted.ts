// What lies in a project's folder and is no part of the project, whatever its ignore files say.
import fs from 'node:fs';
import path from 'node:path';

/** Installed dependencies and tools' caches. */
export const DEPENDENCY_FOLDERS = [
  'node_modules',
  'bower_components',
  '.pnpm-store',
  '.venv',
  'venv',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.tox',
  '.gradle',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.turbo',
  '.parcel-cache',
  '.terraform',
];

const PLACEHOLDER_NAME =
  /(^|\/)(\.(gitconfig|gitmodules|bashrc|bash_profile|zshrc|zprofile|profile|ripgreprc|mcp\.json|vscode|idea|relevo|claude(\/commands|\/agents)?)|feature_list\.json)$/;

/** While a confined command runs, the sandbox puts an empty file at each name that it may not create. */
export function isSandboxPlaceholder(root: string, file: string): boolean {
  if (!PLACEHOLDER_NAME.test(file)) return false;
  const stats = fs.lstatSync(path.join(root, file), { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size === 0;
}
