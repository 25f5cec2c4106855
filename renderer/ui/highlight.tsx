import { useEffect, useState, type ReactNode } from 'react';
import type { HighlightAnswer, HighlightRequest, Token } from './highlight.worker';
import { VisibleText } from './VisibleText';

const MAX_HIGHLIGHTED_CHARACTERS = 100_000;
/** Code that is still streaming in, or scrolling past, is not worth colouring. */
const SETTLE_MS = 40;

let worker: Worker | undefined;
let lastRequestId = 0;

/** The tokens of each line. They lag behind `code`, so draw them with HighlightedLine. */
export function useHighlight(code: string, language: string | undefined): Token[][] {
  const [lines, setLines] = useState<Token[][]>([]);
  useEffect(() => {
    if (!language || code.length > MAX_HIGHLIGHTED_CHARACTERS) return;
    const request: HighlightRequest = { id: ++lastRequestId, code, language: language.toLowerCase() };
    const onAnswer = ({ data }: MessageEvent<HighlightAnswer>) => {
      if (data.id === request.id) setLines(data.lines);
    };
    worker ??= new Worker(new URL('./highlight.worker.ts', import.meta.url), { type: 'module' });
    worker.addEventListener('message', onAnswer);
    const timer = setTimeout(() => worker?.postMessage(request), SETTLE_MS);
    return () => {
      clearTimeout(timer);
      worker?.removeEventListener('message', onAnswer);
    };
  }, [code, language]);
  return lines;
}

/** Always shows `text`; the tokens only colour it, and only if they spell it. */
export function HighlightedLine({ text, tokens }: { text: string; tokens?: Token[] }): ReactNode {
  if (tokens?.map((token) => token.content).join('') !== text) return <VisibleText text={text} />;
  return tokens.map(({ content, color }, index) => (
    <span key={index} style={{ color }}>
      <VisibleText text={content} />
    </span>
  ));
}
