import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../e2e/support/engine';
import { Folder } from '../../../e2e/support/folder';
import { findStart, withFoundStart } from './find-start';
import { findSuite } from './find-suite';
import { playwrightConfigs } from './playwright-config';

function rootWith(files: Record<string, string | object>): string {
  const texts = Object.entries(files).map(([name, content]) => [
    name,
    typeof content === 'string' ? content : JSON.stringify(content),
  ]);
  return new Folder(scratchFolder(), Object.fromEntries(texts), { git: false }).root;
}

const VITE = { scripts: { build: 'vite build', dev: 'vite' }, devDependencies: { vite: '8' } };
const config = (fields: string, head = '') => ({
  'playwright.config.ts': `${head}\r\nexport default defineConfig({ use: { baseURL: 'http://localhost:1' },\r\n${fields}\r\n});`,
});

test.each([
  ['a dev script', { 'package.json': VITE }, 'npm run dev'],
  ['a lock file', { 'package.json': VITE, 'pnpm-lock.yaml': '' }, 'pnpm run dev'],
  [
    'a named manager',
    { 'package.json': { ...VITE, packageManager: 'yarn@4.1.0' }, 'package-lock.json': '' },
    'yarn run dev',
  ],
  ['a manifest with a BOM', { 'package.json': '\uFEFF{"scripts": {"start": "node ."}}' }, 'npm run start'],
  ['a torn manifest', { 'package.json': '{"scripts":' }, undefined],
  ['an init.sh', { 'package.json': VITE, 'init.sh': '' }, undefined],
  [
    'a webServer that is commented out',
    { 'package.json': VITE, ...config(`// webServer: {\n//   command: 'npm run start',\n// },`) },
    'npm run dev',
  ],
  [
    'a webServer built from constants',
    {
      'package.json': VITE,
      ...config(
        "webServer: { command: process.env.CI ? 'npm run preview' : `vite --port ${PORT}`, port: PORT, env: { MODE: 'a b' } }",
        'const PORT = Number(process.env.PORT ?? 4100)',
      ),
    },
    "export MODE='a b' && npx vite --port 4100",
  ],
  [
    'a webServer that only running could tell',
    { 'package.json': VITE, ...config('webServer: { command: pick(mode) }') },
    'npm run dev',
  ],
  [
    'two webServers',
    config(
      `webServer: [{ command: 'node api.js', url: 'http://localhost:4001/up' }, { command: "make web", cwd: './web', port: 4002 }]`,
    ),
    '(export PORT=4001 && node api.js) & (cd ./web && export PORT=4002 && make web) & wait',
  ],
  [
    'a launch file',
    {
      'web/package.json': VITE,
      '.claude/launch.json': `{ // Ours
        "configurations": [
          { "name": "web", "runtimeExecutable": "npm", "runtimeArgs": ["run", "dev"], "cwd": "\${workspaceFolder}/web", "port": 5173 },
          { "name": "storybook", "runtimeExecutable": "npm", "runtimeArgs": ["run", "storybook"], "port": 6006 },
        ] }`,
    },
    'cd ./web && (test -e node_modules || npm install --no-save) && npm run dev',
  ],
])('the start of a project with %s', (_what, files, command) => {
  expect(findStart({}, rootWith(files))?.command).toBe(command);
});

test('the words of a launch file stay text', () => {
  const words = ["it's", '$(touch x)', 'a; b'];
  const entry = { runtimeExecutable: 'printf', runtimeArgs: ['%s\n', ...words] };
  const cwd = rootWith({ '.claude/launch.json': { configurations: [entry] } });
  const printed = execFileSync('bash', ['-c', findStart({}, cwd)!.command], { cwd, encoding: 'utf8' });
  expect(printed.trimEnd().split('\n')).toEqual(words);
});

test('an install comes first only where packages are missing and the command needs them', () => {
  const [fresh, installed] = [
    rootWith({ 'package.json': VITE }),
    rootWith({ 'package.json': VITE, 'node_modules/a': '' }),
  ];
  const withInstall = 'test -e node_modules || npm install --no-save || exit; npm run dev';
  expect(withFoundStart({}, fresh).start).toBe(withInstall);
  expect(withFoundStart({}, installed).start).toBe('npm run dev');
  expect(withFoundStart({}, installed, { anywhere: true }).start).toBe(withInstall);
  for (const start of ['docker compose up', 'npm ci && npm start'])
    expect(withFoundStart({ start }, fresh).start).toBe(start);
  expect(withFoundStart({ pages: false }, fresh).start).toBeUndefined();
});

test('a webServer’s port is read from its url', () => {
  const root = rootWith(
    config(
      'webServer: { command: "a", url: baseURL }',
      'const port = 4100;\nconst baseURL = `http://localhost:${port}`;',
    ),
  );
  expect(playwrightConfigs(root)[0]?.servers[0]?.port).toBe(4100);
});

const scripts = (fields: object) => ({ 'package.json': { scripts: fields } });

test.each([
  [scripts({ test: 'vitest' }), 'npm test'],
  [{ ...scripts({ test: 'vitest' }), 'bun.lock': '' }, 'bun run test'],
  [scripts({ test: 'echo "Error: no test specified" && exit 1' }), undefined],
  [scripts({ test: 'jest --watch', 'test:ci': 'jest' }), 'npm run test:ci'],
  [{ ...scripts({ test: 'playwright test' }), ...config('') }, 'npm test'],
  [{ ...scripts({}), ...config('') }, 'npx playwright test'],
  [
    scripts({ test: 'vitest', 'test:e2e': 'playwright test' }),
    'npm test; first=$?; npm run test:e2e && exit $first',
  ],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]' }, 'pytest'],
  [{ 'go.mod': 'module shop' }, 'go test ./...'],
])('the test command of %j', (files, command) => {
  expect(findSuite(rootWith(files))?.command).toBe(command);
});
