import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { type OpenSessionView, type RunView, SESSION_RESULTS, type SessionRecord } from '#shared/long-run';
import { showSession } from '../state/sessions';
import { Badge, Button, formatSpent, VisibleText } from '../ui';
import {
  describeActivity,
  describeState,
  isDriven,
  lanesAtWork,
  nameOfLane,
  useNeeds,
  watchSession,
} from './lanes';
import styles from './Run.module.css';

/** A row for each lane: its feature, its state, what its session has cost, and the way to it. Work in the merge queue follows. */
export function LaneList({ project, run }: { project: string; run: RunView }): ReactNode {
  const needOf = useNeeds(project);
  const lanes = lanesAtWork(run);
  const queued = run.lanes.flatMap((lane) => lane.queued).toSorted((a, b) => a.number - b.number);
  const sentBack = lanes.flatMap(({ isSentBack, session }) => (isSentBack && session ? session.number : []));
  const takenBack = run.sessions.filter(({ restedOn }) => restedOn && sentBack.includes(restedOn));
  if (lanes.length + queued.length === 0) return null;
  // A stopped lane has no page, and that of another process is not in this window.
  const isLive = run.status === 'running';
  return (
    <ul className={styles.lanes} aria-label="Lanes">
      {lanes.map((lane) => {
        const { id, session, activity } = lane;
        const name = nameOfLane(lane);
        const doing = activity && activity.text !== session?.title && describeActivity(activity);
        const verb = isLive ? 'Watch' : 'Read';
        return (
          <li key={id} aria-label={name}>
            <strong>{name}</strong>
            <span className="truncate" title={[session?.title, doing].filter(Boolean).join(' · ')}>
              {session && <VisibleText text={session.title} />}
              {doing && <span className="muted">{session ? ` · ${doing}` : doing}</span>}
            </span>
            {needOf(lane) ? (
              <Badge tone="warning">Waiting for you</Badge>
            ) : isDriven(run) ? (
              <Badge tone={lane.isSentBack ? 'warning' : lane.state === 'building' ? 'accent' : 'neutral'}>
                {describeState(lane)}
              </Badge>
            ) : (
              <Badge>Paused</Badge>
            )}
            <span className={styles.facts}>{session && formatSpent(session)}</span>
            <Button
              size="sm"
              variant="ghost"
              icon={Eye}
              aria-label={`${verb} ${name.toLowerCase()}`}
              disabled={!session}
              onClick={() => session && (isLive ? watchSession : showSession)(project, session.id)}
            >
              {verb}
            </Button>
          </li>
        );
      })}
      {takenBack.map((session) => (
        <SessionRow
          key={session.id}
          project={project}
          session={session}
          place="rolled back"
          badge={SESSION_RESULTS[session.result]}
          note={`Began on session ${session.restedOn}, which was sent back`}
        />
      ))}
      {queued.length > 0 && (
        <li aria-label="Queue">
          <strong>Queue</strong>
          <span className={`truncate muted ${styles.queueActivity}`}>
            {describeActivity(run.queueActivity ?? { text: 'Work lands once every check has passed on it' })}
          </span>
        </li>
      )}
      {queued.map((session) => (
        <SessionRow
          key={session.id}
          project={project}
          session={session}
          place="in the queue"
          badge={isDriven(run) ? 'Waiting to land' : 'Paused'}
          hint="It lands once every proven check has passed on it."
        />
      ))}
    </ul>
  );
}

interface SessionRowProps {
  project: string;
  session: OpenSessionView | SessionRecord;
  place: string;
  badge: string;
  note?: string;
  /** For the tooltip, which otherwise repeats the note. */
  hint?: string;
}

/** A session that has left its lane. */
function SessionRow({ project, session, place, badge, note, hint = note }: SessionRowProps): ReactNode {
  return (
    <li aria-label={`Session ${session.number}, ${place}`}>
      <span />
      <span className="truncate" title={`${session.title}. ${hint}`}>
        <VisibleText text={session.title} />
        {note && <span className="muted"> · {note}</span>}
      </span>
      <Badge>{badge}</Badge>
      <span className={styles.facts}>{formatSpent(session)}</span>
      <Button
        size="sm"
        variant="ghost"
        icon={Eye}
        aria-label={`Read session ${session.number}`}
        onClick={() => showSession(project, session.id)}
      >
        Read
      </Button>
    </li>
  );
}
