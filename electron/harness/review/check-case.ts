import { describeStep } from '#shared/describe-step';
import type { Attachment } from '#shared/events';
import { type CheckBody, observationsOf, type Verdict } from '#shared/features';
import { baselineQuestion } from '../baselines/mismatches';
import { planCheck } from '../checks/expand';
import type { Scripts } from '../checks/scripts';
import type { FeatureEntry } from '../features/entries';
import type { ProjectFiles } from '../files/project-files';
import type { Case } from './reviewer';

const MAX_PICTURES = 8;
const MAX_SCRIPT_CHARACTERS = 12_000;

interface Material {
  entry: FeatureEntry;
  check: CheckBody;
  verdict: Verdict;
  files: ProjectFiles;
  scripts: Scripts;
  /** Both versions of a check or script that was accepted before. */
  changes: string;
  seenFailingFirst: boolean;
  url?: string;
  /** Screenshots that would become baselines. */
  baselines: Attachment[];
}

/** The last pictures show the outcome, so those are the ones kept. */
function picturesOf({ frames }: Verdict): Attachment[] {
  const telling = frames.filter(({ picture }, index) => picture && picture !== frames[index + 1]?.picture);
  return telling
    .slice(-MAX_PICTURES)
    .map(({ caption, picture }) => ({ label: `After: ${caption}`, picture }));
}

/** What the reviewer is shown: the evidence, and none of the author's reasoning. */
export function checkCase({ entry, check, verdict, files, scripts, changes, ...facts }: Material): Case {
  const { description, category, steps } = entry.feature;
  const replayed = check.command
    ? [`Command: ${check.command}`, `Output:\n${verdict.output}`]
    : planCheck(check, files).map(
        ({ step, flow }) => `- ${describeStep(step)}${flow ? ` (flow "${flow}")` : ''}`,
      );
  const sections = [
    'Does this check prove this feature?',
    [`Feature (${category}): ${description}`, ...steps.map((step) => `- ${step}`)].join('\n'),
    ['The check, which passed:', ...replayed].join('\n'),
    ...Object.entries(scripts).map(
      ([name, text]) => `Script ${name}:\n${text.slice(0, MAX_SCRIPT_CHARACTERS)}`,
    ),
    changes && `It differs from the version that was accepted before:\n${changes}`,
    baselineQuestion(verdict),
    observationsOf(verdict).join('\n'),
    `The check was ${facts.seenFailingFirst ? '' : 'not '}seen to fail before it passed.`,
    facts.url && `The app is running at ${facts.url}`,
  ];
  return {
    matter: entry.key,
    text: sections.filter(Boolean).join('\n\n'),
    attachments: [...picturesOf(verdict), ...facts.baselines],
  };
}
