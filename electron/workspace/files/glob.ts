import path from 'node:path';
import picomatch from 'picomatch';

/** A glob with no slash matches names at any depth. One with a slash matches paths from the root, or from `folder`. */
export function globFilter(glob: string | undefined, folder: string): (file: string) => boolean {
  if (!glob) return () => true;
  if (glob.startsWith('!')) {
    const isExcluded = globFilter(glob.slice(1), folder);
    return (file) => !isExcluded(file);
  }
  const isMatch = picomatch(glob.replace(/\/$/, '/**'), { dot: true });
  if (!glob.includes('/')) return (file) => isMatch(path.posix.basename(file));
  return (file) => isMatch(file) || (folder !== '.' && isMatch(file.slice(folder.length + 1)));
}
