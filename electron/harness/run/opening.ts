// A session's first message. Relevo has done the looking around, and hands over what it found.
import { describeStep } from '#shared/describe-step';
import { countFeatures, SETUP_FLOW } from '#shared/features';
import type { Step } from '#shared/steps';
import { clip } from '../../context/clip';
import { shortId } from '../../workspace/git/git-facts';
import { describeFailure, describeGroups } from '../checks/failure-groups';
import whichSteps from '../checks/which-steps.md?raw';
import type { FeatureEntry } from '../features/entries';
import { describeReport } from '../recording/fault-report';
import { describeCounts } from '../tools/list-features';
import { shortened } from './assignment';
import { GOAL_FILE, savedGoals } from './goal';
import type { Inspection } from './inspection';
import type { Stretch } from './parts';
import { recentNotes } from './progress-file';
import claims from './prompts/claims.md?raw';
import closing from './prompts/closing.md?raw';
import coding from './prompts/coding.md?raw';
import initializer from './prompts/initializer.md?raw';
import mending from './prompts/mending.md?raw';
import type { OpenSession } from './run-store';

const LOG_COMMITS = 10;
const GOAL_REMINDER_CHARACTERS = 1500;
const NEXT_FEATURES = 5;
const FLOW_CHARACTERS = 400;

type Text = string | false | undefined;

export const paragraphs = (...texts: Text[]): string => texts.filter(Boolean).join('\n\n');
const section = (title: string, ...texts: Text[]): Text =>
  texts.some(Boolean) && paragraphs(`## ${title}`, ...texts);
const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');

export function noteSection(note: string): Text {
  return section('A note from the user', note);
}

function describeApp({ url, fault }: Inspection): string {
  if (fault) return 'The app does not run.';
  return url ? `The app is running at ${url}` : 'The project has no web page, so checks are commands.';
}

function describeFlow({ name, steps }: { name: string; steps: Step[] }): string {
  const when = name === SETUP_FLOW ? ', which runs before every check' : '';
  return `Flow "${name}"${when}: ${clip(steps.map(describeStep).join('; '), FLOW_CHARACTERS)}`;
}

function describeTask({ project }: Stretch, { key, number, feature, saved, record }: FeatureEntry): string {
  const { latest, objection, report } = project.proof.features.evidenceOf(key);
  const lastTry = objection ?? (latest?.failure && describeFailure(latest.failure));
  return paragraphs(
    `**Feature ${number}: ${feature.description}**${feature.category && ` (${feature.category})`}`,
    feature.steps.map((step, index) => `${index + 1}. ${step}`).join('\n'),
    !feature.browser && 'The user lets a `command` prove this one.',
    saved && `It has a check already, in ${saved.path}. verify_feature with no steps replays it.`,
    report && describeReport(report),
    record.attempts > 0 &&
      `Sessions that have failed at it: ${record.attempts}. Read their notes, and take another approach.`,
    lastTry && `The last replay of a check for it: ${lastTry}`,
  );
}

export function initializerOpening({ project, run, store }: Stretch): string {
  const { total } = project.proof.features.counts();
  const last = run.sessions.at(-1);
  // A token is several characters, so this leaves most of the window free.
  const room = project.settings.contextWindowTokens;
  const goal = run.goal ?? '';
  return paragraphs(
    initializer.trim(),
    section(
      'The goal',
      clip(goal, room),
      goal.length > room && `The goal is cut short here. Read the whole of it in ${GOAL_FILE}.`,
    ),
    section(
      'What is there already',
      total > 0 &&
        `The list holds ${total} features. Read them with list_features, and add only what is missing.`,
      last?.cause && `An earlier session began this work and did not finish: ${last.cause}`,
    ),
    noteSection(store.note),
  );
}

async function situation(stretch: Stretch, entries: FeatureEntry[], inspection: Inspection): Promise<string> {
  const { project, repository, run } = stretch;
  const counts = countFeatures(entries);
  const log = await repository.log(LOG_COMMITS);
  const { files, goals } = savedGoals(project.root);
  const { missingSecrets } = project.proof.waiting();
  const suite = project.proof.suite.command;
  const notes = recentNotes(project.workspace);
  const allPass = !inspection.fault && inspection.failures.length === 0 && counts.passing > 0;
  return paragraphs(
    section(
      'Where things stand',
      bullets([
        `Folder: ${project.root}${run.branch ? `, on the branch ${run.branch}` : ''}`,
        `${describeCounts(counts)}.${allPass ? ' Every proven check passes on the present code.' : ''}`,
        describeApp(inspection),
        ...(suite
          ? [
              `The project's tests run with \`${suite}\`. Work that makes one of them fail is taken out again.`,
            ]
          : []),
        ...project.proof.flows().map(describeFlow),
        ...missingSecrets.map((name) => `The secret ${name} has no value yet.`),
      ]),
    ),
    section(
      'The goal',
      clip(goals.at(-1) ?? '', GOAL_REMINDER_CHARACTERS),
      (goals.length > 1 || goals.join('').length > GOAL_REMINDER_CHARACTERS) &&
        `For detail, search ${files.join(' and ')}.`,
    ),
    section('Latest commits', bullets(log.map(({ id, subject }) => `${shortId(id)} ${subject}`))),
    section('Notes from earlier sessions', notes && `<notes>\n${notes}\n</notes>`),
  );
}

export async function codingOpening(
  stretch: Stretch,
  open: OpenSession,
  inspection: Inspection,
): Promise<string> {
  const entries = stretch.project.proof.features.entries(open.id);
  const tasks = entries.filter(({ key }) => key in open.tasks);
  const next = entries
    .filter(({ key, status }) => status === 'failing' && !(key in open.tasks))
    .slice(0, NEXT_FEATURES);
  const work =
    open.kind === 'mending'
      ? [
          inspection.fault ??
            `These features were proven, and fail now:\n\n${describeGroups(inspection.failures)}`,
          open.suspects.length > 0 && `What has changed since they last passed:\n${bullets(open.suspects)}`,
          mending.trim(),
        ]
      : [
          ...tasks.map((task) => describeTask(stretch, task)),
          (open.kind === 'claims' ? claims : coding).trim(),
        ];
  return paragraphs(
    `Session ${open.number} of a long run: ${open.title}`,
    await situation(stretch, entries, inspection),
    section(
      'Left for later sessions',
      bullets(next.map((each) => `Feature ${each.number}: ${shortened(each.description)}`)),
    ),
    section('Your work', ...work),
    section('Which steps prove what', whichSteps.trim()),
    section('When you are done', closing.trim()),
    noteSection(stretch.store.note),
  );
}
