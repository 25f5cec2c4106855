// Which checks become tests. One that a replay would refuse becomes a test that fails for the same reason.
import { errorMessage } from '#shared/error-message';
import type { CheckBody } from '#shared/features';
import { isLoopback } from '#shared/loopback';
import { addressOf } from '#shared/step-table';
import type { Step } from '#shared/steps';
import type { ProjectBrowser } from '../browser/project-browser';
import { refuseIfTrueOfEmptyPage } from '../checks/empty-ground';
import { commandOf, planCheck } from '../checks/expand';
import { CheckRefusal, refuseUnfitCheck, refuseUnfitSteps, refuseUnknownPlaceholders } from '../checks/rules';
import type { FeatureEntry } from '../features/entries';
import type { FeatureBook } from '../features/feature-book';
import type { ProjectFiles } from '../features/files/project-files';
import type { ProtectedFiles } from '../features/files/protected-files';
import type { Workspace } from '../workspace/workspace';
import type { TestCase } from './test-files';

export interface Parts {
  root: string;
  book: FeatureBook;
  files: ProtectedFiles;
  browser: ProjectBrowser;
  workspace: Workspace;
}

function refuseIfOutOfBounds(step: Step, { workspace }: Parts): void {
  const url = URL.parse(addressOf(step) ?? '', 'http://localhost');
  if (url && !url.host.includes('{') && !isLoopback(url))
    throw new CheckRefusal(`${url.origin} is not the app. Give \`${step.action}\` a path.`);
  const secret =
    step.action === 'upload' && step.files.find((file) => workspace.resolve(file, 'read').secret);
  if (secret) throw new CheckRefusal(`${secret} holds secrets, so a check may not upload it.`);
}

async function checkOf(
  { saved, feature }: FeatureEntry,
  files: ProjectFiles,
  parts: Parts,
  signal: AbortSignal,
): Promise<CheckBody> {
  if (!saved)
    throw new Error(feature.passes ? 'Only claimed: marked as passing, with no check.' : 'No check yet.');
  const { check } = saved;
  refuseUnfitCheck(check, feature, files.settings);
  refuseUnknownPlaceholders([commandOf(check)]);
  if (!check.steps) return check;
  const planned = planCheck(check, files).map(({ step }) => step);
  refuseUnfitSteps(planned, files.settings);
  refuseUnknownPlaceholders(planned);
  for (const step of planned) refuseIfOutOfBounds(step, parts);
  await refuseIfTrueOfEmptyPage(check, { browser: parts.browser, appHost: 'localhost', signal });
  return check;
}

export async function testCases(parts: Parts, signal: AbortSignal): Promise<TestCase[]> {
  const files = parts.files.read();
  const cases: TestCase[] = [];
  for (const entry of parts.book.entries()) {
    const check = await checkOf(entry, files, parts, signal).catch(errorMessage);
    signal.throwIfAborted();
    cases.push({
      title: entry.description,
      category: entry.category,
      hasPages: files.settings.pages !== false,
      check,
    });
  }
  return cases;
}
