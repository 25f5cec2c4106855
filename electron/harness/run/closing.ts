// The bookkeeping that ends a judged session. After a crash it starts over, so every step can be done twice.
import { countFeatures, isPassing } from '#shared/features';
import { formatCount } from '#shared/format';
import { SESSION_RESULTS, type SessionRecord, sessionRecordSchema } from '#shared/long-run';
import { describeGroups } from '../checks/failure-groups';
import type { FeatureEntry } from '../features/entries';
import { WORK_OF_RUN } from '../suite/suite';
import { nameOf, shortened } from './assignment';
import { failuresAmong, inspect } from './inspection';
import { paragraphs } from './opening';
import type { Stretch } from './parts';
import { appendEntry } from './progress-file';
import type { Judgement, OpenSession } from './run-store';
import { isNewTo, passedBefore } from './standing';
import { commitWork, endWork, setWorkAside } from './work-tree';

const SUBJECT_CHARACTERS = 72;

/** A proof from this session does not stand if its work has gone, or if the session itself broke it again. */
async function withdrawLostProofs(
  { project }: Stretch,
  open: OpenSession,
  isSetAside: boolean,
): Promise<void> {
  const { features, userEdits } = project.proof;
  const entries = features.entries();
  const lost = entries.filter(({ key, status, record }) => {
    const isLost = isSetAside ? (record.lastPassed?.at ?? 0) >= open.startedAt : status === 'regressed';
    return isLost && isNewTo(open, key);
  });
  await features.withdraw(lost.map(({ key }) => ({ key, wasClaimed: open.before[key] === 'claimed' })));
  if (!isSetAside) return;
  // The scripts are back as they were when these checks passed, whatever was accepted since.
  for (const { key, saved } of entries)
    if (saved?.check.command && passedBefore(open, key)) await userEdits.acceptScripts(key);
}

function subjectOf(open: OpenSession, { result }: Judgement, gained: FeatureEntry[], total: number): string {
  if (result === 'planned') return `Plan ${formatCount(total, 'feature')} and set up the app`;
  if (result === 'set_aside') return `Note the attempt that was set aside: ${open.title}`;
  if (open.kind === 'mending') return open.title;
  if (gained.length === 0) return `Work towards: ${open.title}`;
  return open.kind === 'claims'
    ? `Add checks for ${formatCount(gained.length, 'claimed feature')}`
    : nameOf(gained);
}

function summaryOf(
  open: OpenSession,
  { result, cause }: Judgement,
  entries: FeatureEntry[],
  gained: FeatureEntry[],
): string {
  const { passing, total } = countFeatures(entries);
  const parked = entries.filter(({ key, status }) => status === 'parked' && open.before[key] !== 'parked');
  return [
    `Result: ${SESSION_RESULTS[result].toLowerCase()}. ${passing} of ${total} features are proven.`,
    ...gained.map(({ description }) => `Proven: ${description}`),
    ...parked.map(({ description, record }) => `Parked: ${description} (${record.parked})`),
    cause && `Cause: ${cause}`,
    open.sideBranch && `None of the work below is in the files. It is on the branch ${open.sideBranch}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Going back to the last good commit cannot undo what the work did outside the files, to a database for instance. */
async function findRelapse(stretch: Stretch, open: OpenSession): Promise<string | undefined> {
  const inspection = await inspect(stretch);
  const cause =
    inspection.fault ?? describeGroups(failuresAmong(inspection, (key) => passedBefore(open, key)));
  const aside = open.sideBranch && `The work of session ${open.number} is on the branch ${open.sideBranch}.`;
  return cause ? paragraphs('The app fails even on the last good commit.', aside, cause) : undefined;
}

/** Writes the progress entry and commits. An initializer that has failed leaves its work to the next, uncommitted. */
async function handOver(stretch: Stretch, open: OpenSession, judgement: Judgement): Promise<SessionRecord> {
  const { project, repository, run } = stretch;
  const entries = project.proof.features.entries();
  const gained = entries.filter(({ key, status }) => isPassing(status) && isNewTo(open, key));
  const { passing, total } = countFeatures(entries);
  const activeMs = open.openedAtActiveMs === undefined ? undefined : run.activeMs - open.openedAtActiveMs;
  const record = {
    ...open,
    ...judgement,
    activeMs,
    passing,
    total,
    gained: gained.map(({ key }) => key),
    leftOut: [],
  };
  if (open.kind === 'initializer' && judgement.result === 'failed') return sessionRecordSchema.parse(record);

  const body = paragraphs(summaryOf(open, judgement, entries, gained), open.reply);
  const subject = shortened(subjectOf(open, judgement, gained, total), SUBJECT_CHARACTERS);
  appendEntry(project.workspace, { ...open, at: judgement.endedAt, body });
  const { leftOut } = await commitWork(stretch, paragraphs(subject, body));
  const { commit } = await repository.head();
  return sessionRecordSchema.parse({
    ...record,
    leftOut,
    commit: commit === run.work?.good ? undefined : commit,
  });
}

/** `relapse` says why the run cannot go on. */
export async function closeSession(
  stretch: Stretch,
  open: OpenSession,
  judgement: Judgement,
): Promise<{ record: SessionRecord; relapse?: string }> {
  const { project, run } = stretch;
  const { features } = project.proof;
  const isSetAside = judgement.result === 'set_aside';
  if (isSetAside && !open.sideBranch) {
    stretch.show({ text: 'Setting the work aside' });
    open.sideBranch = await setWorkAside(stretch, open);
    stretch.save();
  }
  await withdrawLostProofs(stretch, open, isSetAside);
  if (isSetAside) project.proof.suite.revertTo(WORK_OF_RUN);
  const relapse = isSetAside ? await findRelapse(stretch, open) : undefined;
  for (const key of judgement.failed) await features.failAttempt(key, judgement.cause ?? '', open.tasks[key]);

  stretch.show({ text: 'Committing' });
  const record = await handOver(stretch, open, judgement);
  run.sessions.push(record);
  run.open = undefined;
  if (record.result === 'planned') run.needsInitializer = false;
  if (open.kind === 'initializer' && record.result === 'failed') stretch.save();
  else endWork(stretch);

  const keys = Object.keys(open.tasks);
  for (const key of keys) await features.addCost(key, open.costUsd / keys.length);
  return { record, relapse };
}
