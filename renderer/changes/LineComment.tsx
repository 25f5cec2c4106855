import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { attachToMessage } from '../state/drafts';
import { Button, type DiffLine, TextArea } from '../ui';
import styles from './Changes.module.css';

const MAX_QUOTED_CHARS = 500;

interface LineCommentProps {
  project: string;
  path: string;
  line: DiffLine;
  onDone: () => void;
}

/** The comment joins the message being written, so that a whole review reaches the agent at once. */
export function LineComment({ project, path, line, onDone }: LineCommentProps): ReactNode {
  const [text, setText] = useState('');
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), []);

  function add() {
    if (!text.trim()) return;
    const number = line.newNumber ?? line.oldNumber;
    const place = `${line.kind === 'removed' ? 'removed line' : 'line'} ${number} of ${path}`;
    attachToMessage(project, {
      label: `Comment on ${path.split('/').at(-1)}:${number}`,
      text: `On ${place}:\n> ${line.text.slice(0, MAX_QUOTED_CHARS).toWellFormed()}\n${text.trim()}`,
    });
    onDone();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Escape') onDone();
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    add();
  }

  return (
    <div className={styles.comment}>
      <TextArea
        ref={field}
        aria-label="Comment"
        placeholder="What should the agent change here?"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className={styles.commentActions}>
        <Button size="sm" variant="ghost" onClick={onDone}>
          Cancel
        </Button>
        <Button size="sm" variant="primary" disabled={!text.trim()} onClick={add}>
          Add to message
        </Button>
      </div>
    </div>
  );
}
