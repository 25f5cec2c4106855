import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { Folder } from '../../e2e/support/folder';
import { MARK_VARIABLE } from './ownership';
import { systemProcesses } from './portable/process-table';
import { sandboxStatus } from './sandbox';
import { TestShell } from './test-shell';

const onLinux = test.runIf(process.platform === 'linux');

/** Of these commands, those that succeed in the sandbox. */
async function succeeding(shell: TestShell, commands: string[]) {
  const attempts = commands.map((command, index) => `(${command}) &>/dev/null && echo ${index}`);
  const { text } = await shell.run(`${attempts.join('\n')}\necho end`);
  expect(text).toMatch(/end$/);
  return commands.filter((_, index) => text.split('\n').includes(String(index)));
}

test('writes reach the project, temporary folders and caches, and nothing that runs later', async () => {
  const shell = new TestShell({ confined: true });
  const folder = new Folder(shell.root, {
    'feature_list.json': '[]',
    '.husky/pre-push': '',
    '.mcp.json': '{}',
  });
  new Folder(path.join(shell.root, 'packages/inner'));
  const allowed = [
    'mkdir src && echo a > src/a.js',
    'rm "$(mktemp)"',
    'touch ~/.npm/entry',
    'git add src && git -c user.name=Test -c user.email=test@example.com commit -m Add',
  ];
  const forbidden = [
    'touch ~/outside',
    'ln -s ~ link && touch link/outside',
    'touch .git/hooks/pre-commit',
    'touch packages/inner/.git/hooks/pre-commit',
    'git config core.fsmonitor ./monitor',
    'echo x >> .husky/pre-push',
    'echo x > .mcp.json',
    'echo x > feature_list.json',
    'rm feature_list.json',
    'mkdir -p .relevo/checks',
    'mv .git/hooks .git/old-hooks',
    'mv .git old-git',
  ];
  expect(await succeeding(shell, [...allowed, ...forbidden])).toEqual(allowed);
  await shell.shell[Symbol.asyncDispose]();
  expect(folder.git('status', '--porcelain', '--ignored')).toBe('?? link\n?? packages/\n');
  expect(folder.has('.relevo')).toBe(false);
});

test('credentials and Relevo’s data can be neither read nor changed', async () => {
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'dummy');
  const shell = new TestShell({ confined: true });
  const secrets = ['.ssh/id_ed25519', '.aws/credentials', '.netrc', 'data/relevo.db'];
  const files = Object.fromEntries([...secrets, 'notes'].map((name) => [name, 'dummy']));
  const home = new Folder(shell.home, files, { git: false });
  const reads = [...Object.keys(files).map((name) => `grep dummy ~/${name}`), 'env | grep dummy'];
  expect(await succeeding(shell, reads)).toEqual(['grep dummy ~/notes']);
  await shell.run('echo x > ~/data/relevo.db; echo x > ~/data/permissions.json');
  expect([home.read('data/relevo.db'), home.has('data/permissions.json')]).toEqual(['dummy', false]);
});

test('a protected file that a command creates is set aside', async () => {
  const shell = new TestShell({ confined: true });
  const undoCreations = shell.shell.protectedPaths.watch();
  await shell.run('echo [] > feature_list.json; echo {} > .mcp.json');
  expect(undoCreations()).toEqual(['feature_list.json', '.mcp.json']);
  expect(fs.readdirSync(shell.root)).toEqual(['.relevo']);
  expect(fs.readdirSync(path.join(shell.dataFolder, 'set-aside'))).toHaveLength(2);
});

onLinux('on Linux, Unix sockets and other processes are out of reach', async () => {
  const shell = new TestShell({ confined: true });
  const attempts = [`node -e "net.createServer().listen('own.sock').unref()"`, `kill -0 ${process.pid}`];
  expect((await shell.run(attempts.join(' && '), false)).code).toBe(0);
  expect(await succeeding(shell, attempts)).toEqual([]);
  expect((await sandboxStatus()).explanation).toContain('Unix sockets, such as Docker’s, are blocked');
});

onLinux('a process id in a stale lock file does not pass for a live process', async () => {
  const shell = new TestShell({ confined: true });
  // As Vite judges its lock: the id is gone, or /proc shows that it has gone to another process.
  const script = 'sleep 5 & echo $! $(grep -s ^NSpid /proc/$!/status | wc -w); kill $!';
  const [id, words] = (await shell.run(script)).text.split(' ').map(Number);
  expect(id! > 1000 || words === 2).toBe(true);
});

onLinux('where bubblewrap cannot start, a command is refused rather than run unconfined', async () => {
  const shell = new TestShell({ confined: true });
  fs.writeFileSync(path.join(shell.home, 'bwrap'), '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1', {
    mode: 0o755,
  });
  vi.stubEnv('PATH', `${shell.home}:${process.env.PATH}`);
  await expect(shell.run('touch ran')).rejects.toThrow(/no sandbox here.*no namespaces.*--unconfined/);
  expect(fs.readdirSync(shell.root)).toEqual([]);
});

onLinux('the sandbox and the keeper carry the mark by which orphans are found', async () => {
  const started = await new TestShell({ confined: true }).start('sleep 900 &');
  await started.exited;
  const members = started.membersAmong(await systemProcesses());
  expect(members.map((each) => each.commandLine())).toContainEqual(expect.stringContaining('bwrap'));
  const unmarked = members.filter((each) => !each.environment().includes(`${MARK_VARIABLE}=`));
  expect(unmarked.map(({ pid }) => pid)).toEqual([]);
});
