// A program that Relevo starts inherits its end of each terminal, and of its channels to Chromium's processes. Through
// them a command could type into a terminal, and a program that outlives Relevo would keep all of those alive.

/** A line of bash that closes every file but the first `kept`. */
export function closeInheritedFiles(kept = 3): string {
  return `for fd in /dev/fd/*; do fd=\${fd##*/}; ((fd >= ${kept})) && eval "exec $fd>&-"; done`;
}

/** The arguments with which bash closes those files, and then becomes the program that `words` name. */
export function withoutInheritedFiles(words: string[], kept?: number): string[] {
  // Bash reads ~/.bashrc when its input is a socket, as Node's pipes are.
  return ['--norc', '-c', `${closeInheritedFiles(kept)}\nexec "$@"`, 'bash', ...words];
}
