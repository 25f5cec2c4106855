import { ArrowUp, GitFork, ImagePlus, Paperclip, Square, X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import type { Attachment } from '#shared/events';
import { pictureUrl } from '#shared/pictures';
import { startNewSession, stopTurn, useNewSession } from '../sessions/session-actions';
import { EffortSelect, ModelSelect } from '../settings/ModelSelect';
import { useProjectInfo } from '../state/app';
import { focusMessageBox, updateDraft, useDraft } from '../state/drafts';
import { chooseModel, useShownModel } from '../state/models';
import { useSessionView } from '../state/session-views';
import { Badge, IconButton, Spacer } from '../ui';
import { attachImages } from './attach-images';
import { MessageBox } from './MessageBox';
import { submitDraft } from './submit';
import styles from './Composer.module.css';

export function Composer({ project, session }: { project: string; session: string | undefined }): ReactNode {
  const draft = useDraft(project);
  const isRunning = useSessionView(project, session, (view) => view.activity.kind !== 'idle');
  const stop = session && isRunning ? () => void stopTurn({ project, session }) : undefined;
  const isSample = useProjectInfo(project)?.isSample;
  const model = useShownModel(project);
  const isEmpty = !draft.text.trim() && draft.attachments.length === 0;
  return (
    <div className={styles.composer}>
      {draft.attachments.length > 0 && <Attachments project={project} attachments={draft.attachments} />}
      <MessageBox project={project} draft={draft} onStop={stop} />
      <div className={styles.controls}>
        <ImageButton project={project} />
        {!session && !isSample && <WorktreeButton project={project} />}
        {isSample ? (
          <Badge>Recorded replies</Badge>
        ) : (
          <>
            <ModelSelect
              label="Model"
              job="agent"
              own={{ model, choose: (chosen) => chooseModel(project, chosen) }}
              variant="ghost"
              size="sm"
            />
            <EffortSelect model={model} variant="ghost" size="sm" />
          </>
        )}
        <Spacer />
        {stop && (
          <IconButton
            icon={Square}
            label="Stop"
            shortcut="Escape"
            variant="secondary"
            className={styles.stop}
            onClick={stop}
          />
        )}
        {(!stop || !isEmpty) && (
          <IconButton
            icon={ArrowUp}
            label="Send"
            shortcut="Enter"
            variant="primary"
            disabled={isEmpty}
            onClick={() => {
              void submitDraft(project, draft);
              focusMessageBox();
            }}
          />
        )}
      </div>
    </div>
  );
}

function WorktreeButton({ project }: { project: string }): ReactNode {
  const place = useNewSession((projects) => projects[project]);
  return (
    <IconButton
      icon={GitFork}
      label="Work in a worktree"
      size="sm"
      pressed={place !== undefined}
      disabled={place === 'copying'}
      onClick={() => startNewSession(project, place ? undefined : 'worktree')}
    />
  );
}

function ImageButton({ project }: { project: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} label="Attach images" size="sm" onClick={() => input.current?.click()} />
      <input
        ref={input}
        hidden
        multiple
        type="file"
        accept="image/png,image/jpeg,image/gif,image/webp"
        onChange={({ target }) => {
          void attachImages(project, [...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </>
  );
}

function Attachments({ project, attachments }: { project: string; attachments: Attachment[] }): ReactNode {
  function remove(index: number) {
    updateDraft(project, (draft) => ({ attachments: draft.attachments.toSpliced(index, 1) }));
    focusMessageBox();
  }
  return (
    <ul className={styles.attachments} aria-label="Attachments">
      {attachments.map(({ label, picture }, index) => (
        <li key={index} className={styles.attachment}>
          {picture ? <img src={pictureUrl(picture)} alt="" /> : <Paperclip className="muted" />}
          <span className="truncate">{label}</span>
          <IconButton icon={X} size="sm" label={`Remove ${label}`} onClick={() => remove(index)} />
        </li>
      ))}
    </ul>
  );
}
