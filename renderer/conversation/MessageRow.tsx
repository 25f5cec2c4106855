import { Files, GitFork, History, MessageSquare, Paperclip, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Attachment } from '#shared/events';
import type { MessageItem } from '#shared/session-view/view';
import { useReplacement } from '../history/use-replacement';
import { returnToDraft, type SessionRef } from '../sessions/session-actions';
import { invoke } from '../state/bridge';
import { useSessionView } from '../state/session-views';
import { showSession } from '../state/sessions';
import { CodeBlock, Fold, IconButton, Menu, MenuItem, MenuLabel, MenuSeparator, Picture } from '../ui';
import styles from './Rows.module.css';

const ATTACHMENT_HEIGHT_PX = 200;

interface MessageProps extends SessionRef {
  message: MessageItem;
}

export function MessageRow(props: MessageProps): ReactNode {
  const { text, attachments } = props.message;
  return (
    <article className={styles.message} aria-label="Your message">
      <div className={styles.messageActions}>
        <RewindMenu {...props} />
      </div>
      {text && <p className={styles.messageText}>{text}</p>}
      {attachments.map((attachment, index) => (
        <SentAttachment key={index} {...attachment} />
      ))}
    </article>
  );
}

function SentAttachment({ label, text, picture }: Attachment): ReactNode {
  const image = picture && <Picture id={picture} label={label} />;
  if (!text && image) return <div className={styles.sentPicture}>{image}</div>;
  const summary = (
    <>
      <Paperclip className="muted" />
      <span className="truncate">{label}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      {image}
      <CodeBlock code={text ?? ''} maxHeightPx={ATTACHMENT_HEIGHT_PX} />
    </Fold>
  );
}

function RewindMenu({ message, ...ref }: MessageProps): ReactNode {
  const isRunning = useSessionView(ref.project, ref.session, (view) => view.activity.kind !== 'idle');
  // A mention stays in the text, and attaches its file afresh when it is sent again.
  const attachments = message.attachments.filter(({ label }) => !message.text.includes(`@${label}`));
  const draft = { text: message.text, attachments };

  const { replace, question } = useReplacement();

  function rewind(files: boolean, conversation: boolean) {
    replace({
      verb: 'Rewind',
      run: (answer) => invoke('session.rewind', { ...ref, seq: message.seq, files, conversation, answer }),
      onDone: () => conversation && returnToDraft(ref, [draft]),
    });
  }

  async function fork() {
    const { id } = await invoke('session.fork', { ...ref, seq: message.seq });
    showSession(ref.project, id);
    returnToDraft({ project: ref.project, session: id }, [draft]);
  }

  return (
    <>
      <Menu align="end" trigger={<IconButton icon={History} size="sm" label="Rewind or fork from here" />}>
        <MenuLabel>{isRunning ? 'Stop the agent to rewind' : 'Go back to before this message'}</MenuLabel>
        <MenuItem icon={Undo2} disabled={isRunning} onSelect={() => rewind(true, true)}>
          Rewind files and conversation
        </MenuItem>
        <MenuItem icon={Files} disabled={isRunning} onSelect={() => rewind(true, false)}>
          Rewind files only
        </MenuItem>
        <MenuItem icon={MessageSquare} disabled={isRunning} onSelect={() => rewind(false, true)}>
          Rewind conversation only
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={GitFork} onSelect={() => void fork()}>
          Fork a new session
        </MenuItem>
      </Menu>
      {question}
    </>
  );
}
