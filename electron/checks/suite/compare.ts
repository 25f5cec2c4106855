import { describeSuite, listTests, type SuiteFinding, type SuiteResult } from '#shared/suite';
import { newlyFailed } from './failed-tests';

/** What the work between two runs of the suite did to it. With no `before`, nothing can be held against it. */
export function compareSuites(before: SuiteResult | undefined, now: SuiteResult): SuiteFinding {
  const { command, failure, failedTests } = now;
  if (!failure) return { status: 'passed', text: describeSuite(now) };
  if (!before) return { status: 'failing', text: describeSuite(now) };

  const wasNamed = before.failedTests.length > 0;
  if (before.failure && !wasNamed) {
    const text = `The project's tests failed before this work too, in a way that tells no test from another.`;
    return { status: 'failing', text: `${text}\n${describeSuite(now)}` };
  }
  if (failedTests.length === 0) {
    const was = wasNamed ? 'ran' : 'passed';
    return {
      status: 'broken',
      text: `The project's tests ${was} before this work, and now \`${command}\` ${failure}.`,
    };
  }
  const broken = newlyFailed(before.failedTests, failedTests);
  const old = newlyFailed(broken, failedTests);
  const lists = [
    broken.length > 0 && `This work makes the project's tests fail (\`${command}\`):\n${listTests(broken)}`,
    old.length > 0 && `These tests failed before this work too (\`${command}\`):\n${listTests(old)}`,
    now.caveat,
  ];
  return { status: broken.length > 0 ? 'broken' : 'failing', text: lists.filter(Boolean).join('\n') };
}
