import { useState, type ReactNode } from 'react';
import type { HistoryEntry } from '#shared/history';
import type { ChangeList, FileChange, Range } from '#shared/ipc/changes';
import { useReplacement } from '../history/use-replacement';
import { invoke } from '../state/bridge';
import { showChanges } from '../state/changes-scope';
import { useShownCheckout } from '../state/checkouts';
import { Button, formatCount, Notice } from '../ui';
import { FileSection, LineCounts } from './FileSection';
import styles from './Changes.module.css';

const FILES_PER_PAGE = 100;
const FILES_OPEN_AT_FIRST = 15;

interface FileListProps {
  project: string;
  list?: ChangeList;
  version: string;
  isReadOnly: boolean;
  /** Shown while there are no files. */
  children: ReactNode;
}

export function FileList(props: FileListProps): ReactNode {
  const { project, list, version, isReadOnly, children } = props;
  const checkout = useShownCheckout(project).id;
  const [limit, setLimit] = useState(FILES_PER_PAGE);
  const [reverts, setReverts] = useState<HistoryEntry[]>([]);
  const lastRevert = reverts.at(-1);
  const { replace, question } = useReplacement();

  function revert(path: string, range: Range) {
    replace({
      verb: 'Revert',
      run: (answer) => invoke('changes.revert', { project, checkout, range, path, answer }),
      onDone: ({ entry }) => entry && setReverts((earlier) => [...earlier, entry]),
    });
  }

  function undo({ id }: HistoryEntry) {
    replace({
      verb: 'Undo',
      run: (answer) => invoke('history.undo', { project, checkout, entry: id, answer }),
      onDone: ({ entry }) => entry && setReverts((all) => all.filter((other) => other.id !== id)),
    });
  }

  return (
    <>
      {list?.files.length ? (
        <div className={styles.files}>
          {list.files.slice(0, limit).map((file, index) => (
            <FileSection
              key={file.path}
              project={project}
              checkout={checkout}
              range={list.range}
              file={file}
              version={version}
              mayStartOpen={index < FILES_OPEN_AT_FIRST}
              onRevert={isReadOnly ? undefined : () => revert(file.path, list.range)}
            />
          ))}
          {list.files.length > limit && (
            <Button variant="ghost" className={styles.more} onClick={() => setLimit(limit * 4)}>
              Show more ({formatCount(list.files.length - limit, 'file')} left)
            </Button>
          )}
        </div>
      ) : (
        children
      )}
      {question}
      {lastRevert && (
        <div className={styles.notice}>
          <Notice
            actions={
              <>
                <Button size="sm" onClick={() => undo(lastRevert)}>
                  Undo
                </Button>
                <Button size="sm" onClick={() => showChanges(project, 'history')}>
                  History
                </Button>
                <Button size="sm" variant="ghost" onClick={() => setReverts([])}>
                  Dismiss
                </Button>
              </>
            }
          >
            Reverted {lastRevert.paths[0]}.
          </Notice>
        </div>
      )}
    </>
  );
}

export function Totals({ files }: { files: FileChange[] }): ReactNode {
  if (files.length === 0) return null;
  const sum = (kind: 'added' | 'removed') =>
    files.reduce((total, { lines }) => total + (lines?.[kind] ?? 0), 0);
  return (
    <span className={styles.totals}>
      {formatCount(files.length, 'file')}
      <LineCounts added={sum('added')} removed={sum('removed')} />
    </span>
  );
}
