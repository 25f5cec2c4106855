import { useEffect, useState, type KeyboardEvent, type ReactNode } from 'react';
import { focusMessageBox, MESSAGE_BOX_ID, updateDraft, type Draft } from '../state/drafts';
import { OptionList, useOptions } from '../ui';
import { attachImages } from './attach-images';
import { useCompletions } from './completions';
import { useHistory } from './history';
import { submitDraft } from './submit';
import styles from './Composer.module.css';

interface MessageBoxProps {
  project: string;
  draft: Draft;
  /** Given while a turn is running. */
  onStop?: () => void;
}

export function MessageBox({ project, draft, onStop }: MessageBoxProps): ReactNode {
  const { text } = draft;
  // Completion follows typing alone, so a recalled message or a moved caret opens no list.
  const [typed, setTyped] = useState<{ text: string; caret: number }>();
  const caret = typed?.text === text ? typed.caret : undefined;
  const recall = useHistory(project, text);
  const setText = (next: string) => updateDraft(project, () => ({ text: next }));
  useEffect(focusMessageBox, []);

  const steering = useOptions(
    useCompletions({
      project,
      textBeforeCaret: caret === undefined ? undefined : text.slice(0, caret),
      insert: insertBeforeCaret,
      runCommand: (command) => void submitDraft(project, { ...draft, text: command }),
    }),
  );

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.nativeEvent.isComposing || steering.handleKey(event)) return;
    const active = steering.options[steering.activeIndex];
    const { key, shiftKey } = event;
    if (key === 'Escape' && active) setTyped(undefined);
    else if (key === 'Escape') onStop?.();
    else if (key === 'Tab' && active && text.startsWith('/') && !text.includes('@'))
      setText(`/${active.key} `);
    else if (key === 'Tab' && active) active.choose();
    else if (key === 'Enter' && !shiftKey) void submitDraft(project, draft);
    else if (!stepThroughHistory(event)) return;
    event.preventDefault();
  }

  function stepThroughHistory({
    key,
    shiftKey,
    currentTarget: { selectionStart },
  }: KeyboardEvent<HTMLTextAreaElement>) {
    const isOlder = key === 'ArrowUp' && !text.slice(0, selectionStart).includes('\n');
    const isNewer = key === 'ArrowDown' && !text.slice(selectionStart).includes('\n');
    const recalled = !shiftKey && (isOlder || isNewer) ? recall(isOlder ? 1 : -1) : undefined;
    if (recalled !== undefined) setText(recalled);
    return recalled !== undefined;
  }

  return (
    <>
      {steering.options.length > 0 && (
        <div className={styles.completions}>
          <OptionList label="Completions" steering={steering} />
        </div>
      )}
      <textarea
        {...steering.fieldProps}
        id={MESSAGE_BOX_ID}
        className={styles.box}
        aria-label="Message"
        placeholder={
          onStop ? 'Add a message for the next step' : 'Describe a task. @ for files, / for commands'
        }
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          const isInCommand =
            target.value.startsWith('/') && /^\/\w*$/.test(target.value.slice(0, target.selectionStart));
          const hasTextAfter = target.selectionStart < target.value.length;
          setTyped(
            isInCommand && hasTextAfter ? undefined : { text: target.value, caret: target.selectionStart },
          );
        }}
        onSelect={({ currentTarget }) => currentTarget.selectionStart !== caret && setTyped(undefined)}
        onBlur={() => setTyped(undefined)}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          const { files } = event.clipboardData;
          // A copy from a spreadsheet holds both its text and a picture of it.
          if (files.length === 0 || event.clipboardData.types.includes('text/rtf')) return;
          event.preventDefault();
          void attachImages(project, [...files]);
        }}
      />
    </>
  );
}

/** Edits as typing would, so that the caret follows and Undo works. */
function insertBeforeCaret(text: string, replacedLength: number): void {
  const box = document.getElementById(MESSAGE_BOX_ID) as HTMLTextAreaElement;
  box.setSelectionRange(box.selectionStart - replacedLength, box.selectionStart);
  document.execCommand('insertText', false, text);
}
