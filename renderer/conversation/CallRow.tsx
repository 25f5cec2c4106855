import {
  Ban,
  BookOpen,
  Bot,
  Bug,
  CircleStop,
  CircleX,
  FilePlus,
  FileText,
  FolderTree,
  Globe,
  ListChecks,
  MessageCircleQuestion,
  NotebookPen,
  Pencil,
  Plug,
  Search,
  SquareTerminal,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { summarizeCall } from '#shared/session-view/call-summary';
import type { CallItem } from '#shared/session-view/view';
import { ProofCard } from '../existing-app/ProofCard';
import type { SessionRef } from '../sessions/session-actions';
import { useSessionView } from '../state/session-views';
import { Badge, DiffStat, Fold, Notice, OpenInEditor, Spinner, VisibleText } from '../ui';
import { firstChangedLine } from '../ui/diff-lines';
import { CallDetail } from './CallDetail';
import { useFold } from './folds';
import styles from './Rows.module.css';

const ICONS = new Map<string, LucideIcon>([
  ['list_files', FolderTree],
  ['read_file', FileText],
  ['search', Search],
  ['write_file', FilePlus],
  ['edit_file', Pencil],
  ['run_command', SquareTerminal],
  ['process', SquareTerminal],
  ['browser', Globe],
  ['update_memory', NotebookPen],
  ['delegate', Bot],
  ['ask_user', MessageCircleQuestion],
  ['list_features', ListChecks],
  ['add_features', ListChecks],
  ['verify_feature', ListChecks],
  ['prove', ListChecks],
  ['cover_feature', ListChecks],
  ['park_feature', ListChecks],
  ['report_finding', Bug],
  ['skill', BookOpen],
  ['mcp', Plug],
]);

interface CallRowProps extends SessionRef {
  call: CallItem;
  /** The conversations of its subagents and reviewers. */
  children: ReactNode;
}

export function CallRow({ project, session, call, children }: CallRowProps): ReactNode {
  const isRunning = useSessionView(project, session, (view) => !call.result && view.activity.kind !== 'idle');
  const { verb, subject } = summarizeCall(call);
  const diff = call.result?.display?.diff;
  const isRefused = call.decision?.allowed === false && call.decision.by !== 'gate';
  const isStopped = wasStopped(call);
  const hasFailed = !isRefused && !isStopped && call.result?.isError;
  const summary = (
    <>
      {isRunning ? <Spinner label="Running" /> : iconOf(call, isRefused)}
      <span className={styles.verb}>{verb}</span>
      <span className={`truncate ${styles.subject}`}>
        <VisibleText text={subject} />
      </span>
      {diff && <DiffStat patch={diff.patch} />}
      {isRefused && <Badge tone="warning">Denied</Badge>}
      {isStopped && !isRefused && <Badge>{call.result?.isStopped ? 'Stopped' : 'You took over'}</Badge>}
      {hasFailed && <Badge tone="danger">Failed</Badge>}
    </>
  );
  const place = placeOf(call);
  const { proof, frames, unproven } = call.result?.display ?? {};
  return (
    <>
      <Fold
        state={useFold(session, call.key)}
        summary={summary}
        action={place && <OpenInEditor project={project} {...place} />}
      >
        {children}
        <CallDetail call={call} />
      </Fold>
      {proof && <ProofCard project={project} proof={proof} frames={frames} />}
      {unproven && (
        <Notice tone="warning">
          <VisibleText text={`The check passes, but the feature is only partly proven. ${unproven}`} />
        </Notice>
      )}
    </>
  );
}

/** The file that a call read or changed, and the first line of that. */
function placeOf({ name, input, result }: CallItem): { path: string; line?: number } | undefined {
  const diff = result?.display?.diff;
  if (diff) return { path: diff.path, line: firstChangedLine(diff.patch) };
  if (name !== 'read_file' || !result || result.isError) return undefined;
  return { path: String(input.path), line: Number(input.offset) || undefined };
}

/** The user cut it short, which is no failure. */
const wasStopped = ({ result }: CallItem): boolean =>
  Boolean(result?.isStopped || result?.display?.isOvertaken);

function iconOf(call: CallItem, isRefused: boolean): ReactNode {
  const { name, result } = call;
  if (isRefused) return <Ban color="var(--warning)" />;
  if (wasStopped(call)) return <CircleStop className="muted" />;
  if (result?.isError) return <CircleX color="var(--danger)" />;
  const Icon = ICONS.get(name) ?? Wrench;
  return <Icon className="muted" />;
}
