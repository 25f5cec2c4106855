// Compiling a grammar takes longer than a frame, so highlighting runs off the window's thread.
import { createCssVariablesTheme, createHighlighterCoreSync, type LanguageInput } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';

export interface HighlightRequest {
  id: number;
  code: string;
  language: string;
}

export interface Token {
  content: string;
  color?: string;
}

export interface HighlightAnswer {
  id: number;
  lines: Token[][];
}

/** Each grammar, after its own name and the other names and file extensions that mean it. */
const GRAMMARS: [names: string, load: LanguageInput][] = [
  ['tsx ts typescript mts cts js javascript jsx mjs cjs', () => import('shiki/langs/tsx.mjs')],
  ['jsonc json jsonl', () => import('shiki/langs/jsonc.mjs')],
  ['html htm vue svelte astro', () => import('shiki/langs/html.mjs')],
  ['css scss less', () => import('shiki/langs/css.mjs')],
  ['shellscript sh bash zsh shell', () => import('shiki/langs/shellscript.mjs')],
  ['python py', () => import('shiki/langs/python.mjs')],
  ['markdown md', () => import('shiki/langs/markdown.mjs')],
  ['yaml yml', () => import('shiki/langs/yaml.mjs')],
  ['toml', () => import('shiki/langs/toml.mjs')],
  ['sql', () => import('shiki/langs/sql.mjs')],
  ['go', () => import('shiki/langs/go.mjs')],
  ['rust rs', () => import('shiki/langs/rust.mjs')],
  ['java', () => import('shiki/langs/java.mjs')],
  ['c h cpp hpp cc', () => import('shiki/langs/c.mjs')],
  ['diff patch', () => import('shiki/langs/diff.mjs')],
];
const MAX_LINE_CHARACTERS = 1000;

const theme = createCssVariablesTheme();
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

async function highlight({ code, language }: HighlightRequest): Promise<Token[][]> {
  const [names = '', load] = GRAMMARS.find(([known]) => known.split(' ').includes(language)) ?? [];
  const [lang = ''] = names.split(' ');
  if (!load) return [];
  if (!highlighter.getLoadedLanguages().includes(lang)) await highlighter.loadLanguage(load);
  return highlighter.codeToTokensBase(code, {
    lang,
    theme: theme.name,
    tokenizeMaxLineLength: MAX_LINE_CHARACTERS,
  });
}

addEventListener('message', ({ data }: MessageEvent<HighlightRequest>) => {
  void highlight(data).then((lines) => postMessage({ id: data.id, lines } satisfies HighlightAnswer));
});
