import { useRef, useState } from 'react';
import type { FeatureRow } from '#shared/features';
import { invoke } from '../state/bridge';

interface Order {
  rows: FeatureRow[];
  move: (key: string, onto: FeatureRow) => void;
}

/** The rows that a filter hides keep their order, and make way as they will in the file. */
function withMove(rows: FeatureRow[], from: number, to: number): FeatureRow[] {
  const shift = Math.sign(from - to);
  const placeOf = (number: number): number => {
    if (number === from) return to;
    return number >= Math.min(from, to) && number <= Math.max(from, to) ? number + shift : number;
  };
  return rows.map((row) => ({ ...row, number: placeOf(row.number) })).sort((a, b) => a.number - b.number);
}

/** Shows a move at once, so that the next key press starts from it, and saves the moves in turn. */
export function useOrder(project: string, saved: FeatureRow[]): Order {
  const [ahead, setAhead] = useState<{ rows: FeatureRow[]; isSaved: boolean }>();
  const [seen, setSeen] = useState(saved);
  const saving = useRef<Promise<unknown>>(Promise.resolve());
  if (seen !== saved) {
    setSeen(saved);
    if (ahead?.isSaved) setAhead(undefined);
  }
  const rows = ahead?.rows ?? saved;

  function move(key: string, onto: FeatureRow): void {
    const from = rows.find((row) => row.key === key)?.number;
    if (from === undefined || from === onto.number) return;
    const moved = withMove(rows, from, onto.number);
    setAhead({ rows: moved, isSaved: false });
    const done = saving.current.then(() => invoke('features.move', { project, key, to: onto.number - 1 }));
    saving.current = done.catch(() => setAhead(undefined));
    void done.then(() => setAhead((now) => (now?.rows === moved ? { rows: moved, isSaved: true } : now)));
  }
  return { rows, move };
}
