// A real folder, with a real repository, for the tests of the workspace and its tools.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import type { Folders } from './files/confinement';

type Files = Record<string, string | Uint8Array>;

/** It is removed when the test ends. */
export class TestProject implements Folders {
  readonly root: string;
  readonly dataFolder: string;
  readonly projectFolder: string;

  constructor(files: Files = {}, { git = true } = {}) {
    const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'relevo-workspace-')));
    onTestFinished(() => fs.rmSync(base, { recursive: true, force: true }));
    this.root = path.join(base, 'my project');
    this.dataFolder = path.join(base, 'data');
    this.projectFolder = path.join(this.dataFolder, 'project');
    for (const folder of [this.root, this.projectFolder]) fs.mkdirSync(folder, { recursive: true });
    this.write(files);
    if (!git) return;
    this.git('init', '-q', '-b', 'main');
    this.commit('First commit');
  }

  at(file: string): string {
    return path.join(this.root, file);
  }

  has(file: string): boolean {
    return fs.lstatSync(this.at(file), { throwIfNoEntry: false }) !== undefined;
  }

  read(file: string, encoding: BufferEncoding = 'utf8'): string {
    return fs.readFileSync(this.at(file), encoding);
  }

  write(files: Files): void {
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.at(file)), { recursive: true });
      fs.writeFileSync(this.at(file), content);
    }
  }

  remove(file: string): void {
    fs.rmSync(this.at(file), { recursive: true });
  }

  link(file: string, target: string): void {
    fs.symlinkSync(target, this.at(file));
  }

  git(...args: string[]): string {
    const identity = [
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.com',
      '-c',
      'commit.gpgSign=false',
    ];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.root,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  commit(message: string): string {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this.git('rev-parse', 'HEAD');
  }

  /** The same data folder, with a subfolder as the project. */
  subfolder(folder: string): Folders {
    return { root: this.at(folder), dataFolder: this.dataFolder, projectFolder: this.projectFolder };
  }
}
