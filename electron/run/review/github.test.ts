import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TestProject } from '../../workspace/test-project';
import { openPullRequest, remoteOf } from './github';
import { pullRequestText } from './pull-request-text';

const BRANCH = 'relevo/night';
const URL = 'http://github.localhost/owner/app/pull/7';

/** The remote is named like one of GitHub's, and pushes go to a bare repository. */
function setUp() {
  const project = new TestProject({ 'app.js': '1\n' });
  const home = project.dataFolder;
  const bare = path.join(home, 'remote.git');
  project.git('init', '-q', '--bare', bare);
  project.git('remote', 'add', 'origin', 'http://github.localhost/owner/app.git');
  project.git('config', 'remote.origin.pushurl', bare);
  project.git('switch', '-qc', BRANCH);
  project.commit('Work');
  const open = async (env = {}) =>
    openPullRequest({
      root: project.root,
      remote: await remoteOf(project.root, 'main'),
      tip: { branch: BRANCH, commit: project.git('rev-parse', 'HEAD') },
      base: 'main',
      title: '--draft $(touch pwned)',
      body: 'Évidence\n'.repeat(5000),
      env: { PATH: process.env.PATH!, HOME: home, GH_CONFIG_DIR: home, ...env },
      signal: new AbortController().signal,
      show() {},
    });
  const pushed = () => project.git('-C', bare, 'for-each-ref', '--format=%(refname) %(subject)');
  return { project, home, open, pushed };
}

/** gh sends every request to this server's socket. */
async function serveGitHub(home: string) {
  const created: any[] = [];
  const server = http.createServer((request, response) => {
    void json(request).then(({ query, variables }: any) => {
      if (query.includes('createPullRequest')) created.push(variables.input);
      const pullRequests = { nodes: created.map((each) => ({ ...each, url: URL, state: 'OPEN' })) };
      const repository = {
        id: 'R',
        name: 'app',
        owner: { login: 'owner' },
        viewerPermission: 'WRITE',
        defaultBranchRef: { name: 'main' },
      };
      const data = query.includes('createPullRequest')
        ? { createPullRequest: { pullRequest: { id: 'P', url: URL } } }
        : { repository: query.includes('pullRequests(') ? { pullRequests } : repository };
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data }));
    });
  });
  const socket = path.join(home, 'api.sock');
  await once(server.listen(socket), 'listening');
  onTestFinished(() => void server.close());
  fs.writeFileSync(path.join(home, 'config.yml'), `http_unix_socket: ${socket}\n`);
  return created;
}

test('a missing gh and a missing or unclear remote each name a way on', async () => {
  const { project, home, open, pushed } = setUp();
  await expect(open({ PATH: home })).rejects.toThrow(/not installed, so nothing was pushed.*gh auth login/);
  expect(pushed()).toBe('');
  project.git('remote', 'rename', 'origin', 'one');
  project.git('remote', 'add', 'two', home);
  await expect(remoteOf(project.root, 'main')).rejects.toThrow(/one, two.*remote.pushDefault/);
  project.git('config', 'branch.main.remote', 'two');
  expect(await remoteOf(project.root, 'main')).toEqual({ name: 'two', url: home });
  await expect(remoteOf(new TestProject().root, 'main')).rejects.toThrow('git remote add origin');
});

describe.skipIf(spawnSync('gh', ['--version']).error)('with the real gh', () => {
  const signedIn = { GH_HOST: 'github.localhost', GH_TOKEN: 'dummy', GH_ENTERPRISE_TOKEN: 'dummy' };

  test('signed out, nothing is pushed', async () => {
    const { home, open, pushed } = setUp();
    await serveGitHub(home);
    await expect(open()).rejects.toThrow('not signed in');
    expect(pushed()).toBe('');
  });

  test('it pushes, opens one request with the text as it is, and never forces', async () => {
    const { project, home, open, pushed } = setUp();
    const created = await serveGitHub(home);
    expect(await open(signedIn)).toEqual({ url: URL, isNew: true });
    project.commit('More');
    expect(await open(signedIn)).toEqual({ url: URL, isNew: false });
    expect(created).toMatchObject([
      {
        baseRefName: 'main',
        headRefName: BRANCH,
        draft: false,
        title: '--draft $(touch pwned)',
        body: 'Évidence\n'.repeat(5000),
      },
    ]);
    project.git('commit', '-q', '--amend', '--allow-empty', '-m', 'Rewritten');
    await expect(open(signedIn)).rejects.toThrow(/The push to origin failed[^]*rejected/);
    expect(pushed()).toBe(`refs/heads/${BRANCH} More`);
  });
});

test('the body keeps text as text, hides secrets, and fits however long the list is', () => {
  const items = Array.from({ length: 2000 }, (_, index) => ({
    commits: [{ id: 'a'.repeat(40) }],
    features: [{ key: `${index}`, status: 'proven', description: `Fixes #${index} \`x\`\n@team hunter22` }],
  }));
  const { title, body } = pullRequestText({
    review: { items, features: { passing: 2000, total: 2000 } } as any,
    proofs: new Map([['0', { frames: [], labels: [], check: ['Fill hunter22'] }]]),
    unproven: [],
    redact: (text) => text.replaceAll('hunter22', '[redacted]'),
  });
  expect(body).toContain('- `` Fixes #0 `x` @team [redacted] `` (aaaaaaa): Replayed\n  1. `Fill [redacted]`');
  expect(body).toMatch(/- and \d+ more$/);
  expect(body.length).toBeLessThan(65_536);
  expect(title + body).not.toContain('hunter22');
});
