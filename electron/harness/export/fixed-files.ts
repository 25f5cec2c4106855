import { createRequire } from 'node:module';
// The part of an exported suite that is the same for every project. It is kept as real code, in `suite/`.
import path from 'node:path';
import { AXE_TAGS } from '#shared/visual';
import { LAYOUT_FAULTS } from '../../browser/visual/layout-script';
import { toFileText } from '../files/project-files';

const SUITE = import.meta.glob<string>('./suite/**', { query: '?raw', import: 'default', eager: true });
/** Code that a replay runs in the page, which the suite borrows so as to judge alike. */
const BORROWED = import.meta.glob<string>('../../browser/in-page/{element-state,quiet}.ts', {
  query: '?raw',
  import: 'default',
  eager: true,
});

const versionOf = (name: string): string =>
  (createRequire(import.meta.url)(`${name}/package.json`) as { version: string }).version;

export function fixedFiles(): [string, string][] {
  const manifest = {
    private: true,
    type: 'module',
    scripts: { test: 'playwright test' },
    devDependencies: {
      '@playwright/test': `^${versionOf('playwright-core')}`,
      'axe-core': versionOf('axe-core'),
    },
  };
  return [
    ['package.json', toFileText(manifest)],
    ['.gitignore', 'node_modules\ntest-results\nblob-report\nplaywright-report\n'],
    [
      'support/in-page/audit-rules.js',
      `globalThis.auditRules = {\n  axeTags: ${JSON.stringify(AXE_TAGS)},\n  layoutFaults: ${LAYOUT_FAULTS},\n};\n`,
    ],
    ...Object.entries(SUITE).map(([file, text]): [string, string] => [
      file.replace('./suite/', ''),
      text.replaceAll(/from '(\.\.\/)+browser\/[\w/-]+\//g, "from './in-page/"),
    ]),
    ...Object.entries(BORROWED).map(([file, text]): [string, string] => [
      `support/in-page/${path.basename(file)}`,
      text,
    ]),
  ];
}
