import { FoldVertical, Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { agentOf } from '#shared/agents';
import type { SessionRef } from '../sessions/session-actions';
import { invoke, useQuery } from '../state/bridge';
import { usePaneShown } from '../state/layout';
import { useShownModel } from '../state/models';
import { useSessionView } from '../state/session-views';
import { useActiveSession } from '../state/sessions';
import {
  Button,
  CodeBlock,
  EmptyState,
  Fold,
  formatPercent,
  formatTokens,
  Notice,
  ProgressBar,
  Spinner,
} from '../ui';
import { Costs } from './Costs';
import { Memory } from './Memory';
import { Section } from './Section';
import styles from './Context.module.css';

const PART_HEIGHT_PX = 320;

export function ContextPane({ project }: { project: string }): ReactNode {
  const session = useActiveSession(project);
  const agent = agentOf(useShownModel(project));
  if (!session) {
    return (
      <EmptyState icon={Layers} title="Nothing has been sent yet">
        Send a message, and this pane shows all that the model is given, what it costs, and what it remembers.
      </EmptyState>
    );
  }
  return (
    <div key={session} className={styles.pane}>
      <div className={styles.sections}>
        {agent ? (
          <Section title="Next request">
            <p className="muted">
              {agent.name} keeps and compacts its own context, so Relevo cannot show it.
            </p>
          </Section>
        ) : (
          <Parts project={project} session={session} />
        )}
        <Costs project={project} session={session} />
        <Memory project={project} session={session} />
      </div>
    </div>
  );
}

function Parts(ref: SessionRef): ReactNode {
  const { project, session } = ref;
  const activity = useSessionView(project, session, (view) => view.activity.kind);
  // The report holds the whole prompt, so during a turn it is asked for only once a request.
  const version = useSessionView(project, session, (view) =>
    view.activity.kind === 'idle' ? view.log.length : -view.spending.requests,
  );
  const { data, error, reload } = useQuery(
    'session.context',
    usePaneShown('context') ? ref : undefined,
    version,
  );
  const compact = (
    <Button
      size="sm"
      icon={FoldVertical}
      busy={activity === 'compacting'}
      onClick={() => void invoke('session.compact', ref)}
    >
      Compact now
    </Button>
  );
  const note =
    data &&
    `${formatTokens(data.totalTokens)} of ${formatTokens(data.windowTokens)} tokens, ${formatPercent(data.totalTokens / data.windowTokens)}`;
  return (
    <Section title="Next request" note={note} action={compact}>
      {error && (
        <Notice
          tone="danger"
          actions={
            <Button size="sm" onClick={reload}>
              Try again
            </Button>
          }
        >
          {error}
        </Notice>
      )}
      {!data && !error && <Spinner label="Measuring the context" />}
      {data && <ProgressBar label="Context window in use" value={data.totalTokens} max={data.windowTokens} />}
      <div>
        {data?.parts.map(({ name, tokens, text }) => (
          <Fold
            key={name}
            summary={
              <>
                <span className={`truncate ${styles.partName}`}>{name}</span>
                <span className={styles.share} aria-hidden>
                  <ProgressBar label={name} value={tokens} max={data.totalTokens} tone="neutral" />
                </span>
                <span className={styles.tokens}>{tokens.toLocaleString('en')}</span>
              </>
            }
          >
            <CodeBlock code={text || '(empty)'} maxHeightPx={PART_HEIGHT_PX} />
          </Fold>
        ))}
      </div>
    </Section>
  );
}
