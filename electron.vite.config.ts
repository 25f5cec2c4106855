import { readdirSync } from 'node:fs';
import path from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

/** Every file in `folder` with this extension is an entry, named after the file. */
function entriesIn(folder: string, extension: string): Record<string, string> {
  const files = readdirSync(folder).filter((file) => file.endsWith(extension));
  return Object.fromEntries(
    files.map((file) => [path.basename(file, extension), path.resolve(folder, file)]),
  );
}

/** Read at every start. As hundreds of small files they would double its time. */
const BUNDLED = [
  '@anthropic-ai/sdk',
  'atomically',
  'commander',
  'diff',
  'electron-log',
  'jsonc-parser',
  'picomatch',
  'pixelmatch',
  'pngjs',
  'zod',
];

export default defineConfig({
  main: {
    build: { externalizeDeps: { exclude: BUNDLED }, rollupOptions: { input: 'electron/main.ts' } },
  },
  preload: {
    // A sandboxed preload is one CommonJS file that can require nothing but Electron.
    build: {
      externalizeDeps: false,
      isolatedEntries: true,
      rollupOptions: {
        input: entriesIn('electron/preload', '.ts'),
        output: { format: 'cjs', entryFileNames: '[name].cjs' },
      },
    },
  },
  renderer: {
    root: 'renderer',
    plugins: [react()],
    worker: { format: 'es' },
    build: {
      minify: true,
      reportCompressedSize: false,
      // The bundle is read from disk, where a web page's budget does not apply.
      chunkSizeWarningLimit: 2000,
      rollupOptions: { input: entriesIn('renderer', '.html') },
    },
  },
});
