import { useEffect, useEffectEvent, useId, useRef, useState, type ReactNode } from 'react';
import type { DialogInfo } from '#shared/browser';
import { invoke } from '../state/bridge';
import { Button, Field, TextField } from '../ui';
import type { BrowserView } from './view';
import styles from './Browser.module.css';

const WORDS: Record<DialogInfo['kind'], { verb: string; accept: string; refuse?: string }> = {
  alert: { verb: 'says', accept: 'OK' },
  confirm: { verb: 'asks', accept: 'OK', refuse: 'Cancel' },
  prompt: { verb: 'asks', accept: 'OK', refuse: 'Cancel' },
  beforeunload: { verb: 'asks', accept: 'Leave', refuse: 'Stay' },
  'sign-in': { verb: 'needs a sign-in', accept: 'Sign in', refuse: 'Cancel' },
  permission: { verb: 'asks', accept: 'Allow', refuse: 'Block' },
};

/** Whether the keyboard is in the page or its pane, and not busy with something else of the window. */
function isKeyboardAtPage(): boolean {
  const focused = document.activeElement;
  return (
    !document.hasFocus() || focused === document.body || Boolean(focused?.closest('[data-browser-pane]'))
  );
}

/** Blocks the page and nothing else. The agent may answer it first. */
export function DialogCard({
  project,
  checkout,
  state,
  tab,
  dialog,
}: BrowserView & { dialog: DialogInfo }): ReactNode {
  const { id, kind, message, url, defaultText = '', repeated } = dialog;
  const { verb, accept, refuse } = WORDS[kind];
  const form = useRef<HTMLFormElement>(null);
  const labelId = useId();
  const [text, setText] = useState(defaultText);
  const [password, setPassword] = useState('');
  const [silence, setSilence] = useState(false);

  const takeKeyboard = useEffectEvent(() => {
    if (!state.userHasPage || !isKeyboardAtPage()) return;
    // A key that was meant for the page must not grant it anything.
    const first = kind === 'permission' ? 'button' : 'input:not([type=checkbox]), [type=submit]';
    form.current?.querySelector<HTMLElement>(first)?.focus();
  });
  useEffect(() => takeKeyboard(), []);

  async function answer(isAccepted: boolean): Promise<void> {
    const reply = kind === 'sign-in' ? `${text}:${password}` : kind === 'prompt' ? text : undefined;
    await invoke('browser.answerDialog', {
      project,
      checkout,
      id,
      answer: { accept: isAccepted, text: reply, silence },
    });
    if (state.userHasPage) await invoke('browser.focus', { project, checkout });
  }

  return (
    <div className={styles.backdrop}>
      <div
        className={styles.card}
        role="alertdialog"
        aria-labelledby={labelId}
        aria-describedby={`${labelId}m`}
      >
        {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- Escape bubbles up from its controls. */}
        <form
          ref={form}
          inert={state.replaying}
          onSubmit={(event) => {
            event.preventDefault();
            void answer(true);
          }}
          onKeyDown={(event) => {
            if (event.key !== 'Escape') return;
            event.stopPropagation();
            void answer(false);
          }}
        >
          <h2 id={labelId} className="truncate">
            {URL.parse(url)?.host || URL.parse(tab?.url ?? '')?.host || 'The page'} {verb}
          </h2>
          <p id={`${labelId}m`} className={styles.message}>
            {message}
          </p>
          {kind === 'prompt' && (
            <TextField
              aria-label="Reply"
              value={text}
              onFocus={(event) => event.target.select()}
              onChange={(event) => setText(event.target.value)}
            />
          )}
          {kind === 'sign-in' && (
            <div className={styles.credentials}>
              <Field label="Name">
                <TextField value={text} onChange={(event) => setText(event.target.value)} />
              </Field>
              <Field label="Password">
                <TextField type="password" value={password} onChange={(e) => setPassword(e.target.value)} />
              </Field>
            </div>
          )}
          <div className={styles.answers}>
            {repeated && /^(alert|confirm|prompt)$/.test(kind) && (
              <label>
                <input type="checkbox" checked={silence} onChange={(e) => setSilence(e.target.checked)} />
                Silence further dialogs
              </label>
            )}
            {refuse && <Button onClick={() => void answer(false)}>{refuse}</Button>}
            <Button type="submit" variant="primary">
              {accept}
            </Button>
          </div>
        </form>
      </div>
    </div>
  );
}
