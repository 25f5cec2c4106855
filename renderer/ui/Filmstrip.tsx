import { useState, type ReactNode } from 'react';
import type { Frame } from '#shared/steps';
import { Badge } from './Feedback';
import { Picture } from './Picture';
import { VisibleText } from './VisibleText';
import styles from './Filmstrip.module.css';

interface FilmstripProps {
  frames: Frame[];
  /** 0 for a replay, whose first frame is the front page and no step. */
  firstNumber?: number;
}

/** The page after each step, one at a time. It opens at the last, which is where a failure is. */
export function Filmstrip({ frames, firstNumber = 1 }: FilmstripProps): ReactNode {
  const [chosen, setChosen] = useState<number>();
  const index = Math.min(chosen ?? Infinity, frames.length - 1);
  const frame = frames[index];
  if (!frame) return null;
  const [number, last] = [index + firstNumber, frames.length - 1 + firstNumber];
  return (
    <figure className={styles.filmstrip} aria-label="Filmstrip">
      <div className={styles.screen}>
        {frame.picture ? (
          <Picture id={frame.picture} label={frame.caption} />
        ) : (
          <span className="muted">The page had no picture.</span>
        )}
        {frame.dialog !== undefined && <p className={styles.dialog}>{frame.dialog}</p>}
      </div>
      {frames.length > 1 && (
        <input
          type="range"
          aria-label="Step"
          aria-valuetext={`${number} of ${last}: ${frame.caption}`}
          min={1}
          max={frames.length}
          value={index + 1}
          onChange={(event) => setChosen(event.target.valueAsNumber - 1)}
        />
      )}
      <figcaption>
        <span className="muted">
          {number}/{last}
        </span>
        <span className="truncate" title={frame.caption}>
          <VisibleText text={frame.caption} />
        </span>
        {frame.conditions?.map((words) => (
          <Badge key={words}>{words}</Badge>
        ))}
        {frame.failed && <Badge tone="danger">Failed</Badge>}
      </figcaption>
    </figure>
  );
}
