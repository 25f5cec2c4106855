import { Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { PlanList } from '../conversation/Plan';
import type { SessionRef } from '../sessions/session-actions';
import { useSessionView } from '../state/session-views';
import { Badge, Button } from '../ui';
import { MemoryDialog } from './MemoryDialog';
import { Section } from './Section';
import styles from './Context.module.css';

const MAX_LISTED_FILES = 100;
const NOTHING = <span className="muted">None yet</span>;

export function Memory(ref: SessionRef): ReactNode {
  const memory = useSessionView(ref.project, ref.session, (view) => view.memory);
  const files = useSessionView(ref.project, ref.session, (view) => view.files);
  const [isEditing, setEditing] = useState(false);
  const edit = (
    <Button size="sm" icon={Pencil} onClick={() => setEditing(true)}>
      Edit memory
    </Button>
  );
  return (
    <Section title="Working memory" note="Kept word for word through compaction" action={edit}>
      <dl className={styles.memory}>
        <dt>Task</dt>
        <dd>{memory.task || NOTHING}</dd>
        <dt>Plan</dt>
        <dd>{memory.plan.length > 0 ? <PlanList plan={memory.plan} /> : NOTHING}</dd>
        <dt>Notes</dt>
        <dd>
          {memory.notes.length > 0 ? memory.notes.map((note, index) => <p key={index}>{note}</p>) : NOTHING}
        </dd>
        <dt>Files</dt>
        <dd>
          {files.size === 0 && NOTHING}
          {[...files].slice(-MAX_LISTED_FILES).map(([path, how]) => (
            <p key={path}>
              <code>{path}</code> {how === 'written' && <Badge tone="accent">Changed</Badge>}
            </p>
          ))}
          {files.size > MAX_LISTED_FILES && (
            <p className="muted">and {files.size - MAX_LISTED_FILES} earlier</p>
          )}
        </dd>
      </dl>
      {isEditing && <MemoryDialog {...ref} memory={memory} onClose={() => setEditing(false)} />}
    </Section>
  );
}
