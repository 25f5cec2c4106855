import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** A user's project on disk. */
export class Folder {
  readonly root: string;

  constructor(root: string, files: Record<string, string | Uint8Array> = {}, { git = true } = {}) {
    this.root = root;
    fs.mkdirSync(root, { recursive: true });
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    if (!git) return;
    this.git('init', '--quiet', '--initial-branch=main');
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message=Start the project');
  }

  has(name: string) {
    return fs.existsSync(path.join(this.root, name));
  }

  read(name: string) {
    return fs.readFileSync(path.join(this.root, name), 'utf8');
  }

  write(name: string, content: string | Uint8Array) {
    const file = path.join(this.root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }

  git(...args: string[]) {
    const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false', 'gc.auto=0'];
    const flags = settings.flatMap((setting) => ['-c', setting]);
    return execFileSync('git', [...flags, ...args], { cwd: this.root, encoding: 'utf8', stdio: 'pipe' });
  }
}
