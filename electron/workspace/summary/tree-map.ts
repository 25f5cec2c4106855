interface Folder {
  path: string;
  fileCount: number;
  files: string[];
  folders: Map<string, Folder>;
}

const MAX_NAMES_PER_FOLDER = 40;

function buildTree(files: string[]): Folder {
  const root: Folder = { path: '', fileCount: 0, files: [], folders: new Map() };
  for (const file of files) {
    const names = file.split('/');
    const fileName = names.pop() ?? file;
    let folder = root;
    for (const name of names) {
      const child = folder.folders.get(name) ?? {
        path: `${folder.path}${name}/`,
        fileCount: 0,
        files: [],
        folders: new Map(),
      };
      if (child.fileCount++ === 0) folder.folders.set(name, child);
      folder = child;
    }
    folder.files.push(fileName);
  }
  return root;
}

function someOf(names: string[], kind: string): string[] {
  const hidden = names.length - MAX_NAMES_PER_FOLDER;
  return hidden > 0 ? [...names.slice(0, MAX_NAMES_PER_FOLDER), `… ${hidden} more ${kind}`] : names;
}

function lineOf(folder: Folder): string {
  const folders = [...folder.folders].map(([name, child]) => `${name}/ (${child.fileCount})`);
  return `${folder.path || './'}: ${[...someOf(folders, 'folders'), ...someOf(folder.files, 'files')].join(', ')}`;
}

/** One line a folder, with the number of files in each subfolder. Shallow folders come first when room is short. */
export function treeMap(files: string[], maxChars: number): string {
  const queue = [buildTree(files)];
  const lines: string[] = [];
  let charsLeft = maxChars;
  for (const folder of queue) {
    const isMereStep = folder.files.length === 0 && folder.folders.size === 1;
    if (!isMereStep) {
      const line = lineOf(folder);
      if (line.length > charsLeft && lines.length > 0) continue;
      lines.push(line);
      charsLeft -= line.length + 1;
    }
    queue.push(...[...folder.folders.values()].slice(0, MAX_NAMES_PER_FOLDER));
  }
  return lines.sort().join('\n');
}
