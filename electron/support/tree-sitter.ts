import { createRequire } from 'node:module';
import type { Parser } from '@vscode/tree-sitter-wasm';
import { Mutex } from './mutex';

const parsers = new Map<string, Promise<Parser>>();
/** The library has one WebAssembly runtime for the process, which two loads at once would corrupt. */
const loading = new Mutex();
let initialized: Promise<void> | undefined;

/** `language` is the name of one of the package's grammars. */
export function loadParser(language: string): Promise<Parser> {
  const parser =
    parsers.get(language) ??
    loading.run(async () => {
      const require = createRequire(import.meta.url);
      const treeSitter: typeof import('@vscode/tree-sitter-wasm') = require('@vscode/tree-sitter-wasm');
      await (initialized ??= treeSitter.Parser.init());
      const grammar = require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${language}.wasm`);
      return new treeSitter.Parser().setLanguage(await treeSitter.Language.load(grammar));
    });
  parsers.set(language, parser);
  return parser;
}
