import type { ITheme } from '@xterm/xterm';

export const DARK_SCHEME = matchMedia('(prefers-color-scheme: dark)');

export function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** The terminal's colours are the window's own, so that it follows the theme. */
export function currentTheme(): ITheme {
  const hues = {
    Red: token('danger'),
    Green: token('success'),
    Yellow: token('warning'),
    Blue: token('shiki-token-function'),
    Magenta: token('shiki-token-keyword'),
    Cyan: token('shiki-token-constant'),
  };
  const palette = Object.entries(hues).flatMap(([name, colour]) => [
    [name.toLowerCase(), colour],
    [`bright${name}`, colour],
  ]);
  return {
    ...Object.fromEntries(palette),
    background: token('bg'),
    foreground: token('fg'),
    cursor: token('accent-fg'),
    cursorAccent: token('bg'),
    brightBlack: token('fg-muted'),
    selectionBackground: `${token('accent')}55`,
  };
}
