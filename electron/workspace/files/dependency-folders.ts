/** Installed dependencies and tools' caches: no part of a project, whatever its ignore files say. */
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

export function isInDependencyFolder(file: string): boolean {
  return file
    .split('/')
    .slice(0, -1)
    .some((name) => DEPENDENCY_FOLDERS.includes(name));
}
