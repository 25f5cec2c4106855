import { createRequire } from 'node:module';
// The part of an exported suite that is the same for every project. It is kept as real code, in `suite/`.
import path from 'node:path';
import { AXE_TAGS } from '#shared/visual';
import { LAYOUT_FAULTS } from '../browser/visual/layout-script';
import { toFileText } from '../features/files/project-files';

const SUITE = import.meta.glob<string>('./suite/**', { query: '?raw', import: 'default', eager: true });
/** Relevo's own code, which the suite borrows so as to start, wait and judge alike. It imports nothing else of Relevo's. */
const BORROWED = import.meta.glob<string>(
  ['../**/portable/**', '../../shared/loopback.ts', '!**/*.test.ts'],
  {
    query: '?raw',
    import: 'default',
    eager: true,
  },
);

const MAIL_PACKAGES = ['html-to-text', 'mailparser', 'smtp-server'];

/** The borrowed files all land in one folder. */
const withBorrowedFrom = (folder: string, code: string): string =>
  code.replaceAll(/from '(\.[\w./-]*\/portable|#shared)\//g, `from '${folder}/`);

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
      ...Object.fromEntries(MAIL_PACKAGES.map((name) => [name, versionOf(name)])),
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
      withBorrowedFrom('./relevo', text),
    ]),
    ...Object.entries(BORROWED).map(([file, text]): [string, string] => [
      `support/relevo/${path.basename(file)}`,
      withBorrowedFrom('.', text),
    ]),
  ];
}
