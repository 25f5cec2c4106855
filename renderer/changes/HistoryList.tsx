import { ChevronRight, History } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { describeEntry, describeRef, type HistoryEntry, undoneAmong } from '#shared/history';
import { type FileStep, fileStepsOf } from '#shared/session-view/file-steps';
import { useReplacement } from '../history/use-replacement';
import { invoke, usePush, useQuery } from '../state/bridge';
import { useActiveView } from '../state/session-views';
import { useActiveSession } from '../state/sessions';
import { showToast } from '../state/toasts';
import { Badge, Button, EmptyState, formatTimeAgo, Notice, Spinner, VisibleText } from '../ui';
import { FileSection } from './FileSection';
import styles from './Changes.module.css';

const ROWS_PER_PAGE = 30;
const FILES_OPEN_AT_FIRST = 5;

interface Place {
  project: string;
  checkout: string;
}

/** All that Relevo has replaced in a checkout, and each change that the session on screen has seen. */
export function HistoryList({ isReadOnly, ...place }: Place & { isReadOnly: boolean }): ReactNode {
  const session = useActiveSession(place.project);
  const log = useActiveView(place.project, (view) => view.log);
  const steps = useMemo(() => fileStepsOf(log), [log]);
  const { data: entries, error, reload } = useQuery('history.list', { ...place, session });
  usePush('history.changed', reload);
  const { replace, question } = useReplacement();

  if (error) return <Notice tone="danger">{error}</Notice>;
  if (!entries) return <Spinner label="Reading the history" />;
  if (entries.length + steps.length === 0) {
    return (
      <EmptyState icon={History} title="Nothing has been replaced">
        Every rewind, revert and undo is kept here, and any of them can be taken back.
      </EmptyState>
    );
  }
  const undone = undoneAmong(entries);
  const undo = ({ id }: HistoryEntry) =>
    replace({ verb: 'Undo', run: (answer) => invoke('history.undo', { ...place, entry: id, answer }) });
  const restore = (range: FileStep['range'], path: string) =>
    replace({
      verb: 'Restore',
      run: (answer) => invoke('history.restore', { ...place, range, path, answer }),
      onDone: ({ entry }) => entry && showToast(`Restored ${path}.`),
    });
  const files = { ...place, onRestore: isReadOnly ? undefined : restore };

  function entryRow(entry: HistoryEntry): ReactNode {
    const { id, at, paths, refs = [], files: { before: from, after: to } = {} } = entry;
    const title = describeEntry(entry, entries ?? []);
    const canUndo = !isReadOnly && paths.length + refs.length + (entry.conversationSeq ?? 0) > 0;
    const action = undone.has(id) ? (
      <Badge>Undone</Badge>
    ) : (
      canUndo && (
        <Button size="sm" aria-label={`Undo: ${title}`} onClick={() => undo(entry)}>
          Undo
        </Button>
      )
    );
    return (
      <Row key={id} title={title} at={at} action={action}>
        <p className={styles.remark}>
          <VisibleText text={title} />
        </p>
        {refs.map((ref, index) => (
          <p key={index} className={styles.remark}>
            <VisibleText text={describeRef(ref)} />: {ref.before?.slice(0, 7) ?? 'none'} →{' '}
            {ref.after?.slice(0, 7) ?? 'none'}
          </p>
        ))}
        {from && to && <Files {...files} range={{ from, to }} />}
      </Row>
    );
  }

  return (
    <div className={styles.files}>
      <Group title="Rewinds, reverts and undos" rows={entries} render={entryRow} />
      <Group
        title="Steps of this session"
        rows={steps}
        render={(step) => (
          <Row key={step.seq} title={titleOfStep(step)} at={step.at}>
            <Files {...files} range={step.range} />
          </Row>
        )}
      />
      {question}
    </div>
  );
}

function titleOfStep({ call }: FileStep): string {
  if (!call) return 'Changed outside the agent’s calls';
  const { command, path } = call.input;
  if (typeof command === 'string') return `Changed while “${command}” ran`;
  return typeof path === 'string' ? `The agent edited ${path}` : `Changed during ${call.name}`;
}

function Group<Item>(props: {
  title?: string;
  rows: Item[];
  render: (item: Item, index: number) => ReactNode;
}): ReactNode {
  const { title, rows, render } = props;
  const [limit, setLimit] = useState(ROWS_PER_PAGE);
  if (rows.length === 0) return null;
  return (
    <>
      {title && <h2 className={styles.groupTitle}>{title}</h2>}
      {rows.slice(0, limit).map(render)}
      {rows.length > limit && (
        <Button variant="ghost" className={styles.more} onClick={() => setLimit(limit * 4)}>
          Show more ({rows.length - limit} left)
        </Button>
      )}
    </>
  );
}

function Row(props: { title: string; at: number; action?: ReactNode; children: ReactNode }): ReactNode {
  const { title, at, action, children } = props;
  const [isOpen, setOpen] = useState(false);
  return (
    <article className={styles.file} aria-label={title}>
      <div className={styles.entryHead}>
        <button
          type="button"
          className={styles.fileToggle}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <ChevronRight />
          <span className="truncate">
            <VisibleText text={title} />
          </span>
          <span className={styles.counts}>{formatTimeAgo(at)}</span>
        </button>
        {action}
      </div>
      {isOpen && <div className={styles.entryBody}>{children}</div>}
    </article>
  );
}

interface FilesProps extends Place {
  range: FileStep['range'];
  onRestore?: (range: FileStep['range'], path: string) => void;
}

function Files({ range, onRestore, ...place }: FilesProps): ReactNode {
  const { data, error } = useQuery('changes.list', { ...place, range });
  if (!data) return <p className={styles.remark}>{error ?? <Spinner label="Reading the changes" />}</p>;
  return (
    <Group
      rows={data.files}
      render={(file, index) => (
        <FileSection
          key={file.path}
          {...place}
          range={range}
          file={file}
          version=""
          mayStartOpen={index < FILES_OPEN_AT_FIRST}
          revertLabel={`Restore ${file.path} as it was before`}
          onRevert={onRestore && (() => onRestore(range, file.path))}
        />
      )}
    />
  );
}
