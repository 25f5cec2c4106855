// Reads the names of failed tests from a runner's output. A name holds no line number or duration, so that it
// is the same before and after an edit.

const namesOf = (output: string, pattern: RegExp): string[] =>
  [...output.matchAll(pattern)].map(([, name = '']) => name.trim());

/** The list under "2 failed". Flaky tests have a list of their own, and do not fail the run. */
function playwright(output: string): string[] {
  return namesOf(output, /^ {2}\d+ failed\n((?: {4}.*›.*(?:\n|$))+)/gm)
    .flatMap((list) => list.split('\n'))
    .map((line) =>
      line
        .replace(/:\d+:\d+ ›/, ' ›')
        .replace(/─+\s*$/, '')
        .trim(),
    );
}

/** Jest repeats its failures at the end of a long run, under a heading that is not a test's. */
function jest(output: string): string[] {
  const [report = ''] = output.split(/^Summary of all failing tests$/m).slice(-1);
  return report.split(/^ ?(?=(?:FAIL|PASS) )/m).flatMap((section) => {
    const [file] = namesOf(section, /^FAIL +(.+?)(?: \([\d.]+ m?s[^)]*\))?$/gm);
    const titles = file ? new Set(namesOf(section, /^ {2}● (?!Console$)(.+)$/gm)) : [];
    return [...titles].map((title) => `${file} › ${title}`);
  });
}

function vitest(output: string): string[] {
  return [...new Set(namesOf(output, /^ FAIL {2}(.+ > .+|.+ \[ .+ \])$/gm))];
}

/** The closing list of the `spec` reporter, which leaves out a group whose only fault is a test within it. */
function nodeTest(output: string): string[] {
  const closing = output
    .split(/^✖ failing tests:$/m)
    .slice(1)
    .join('\n');
  const failures = closing.matchAll(/^(?:test at (.+):\d+:\d+\n)?✖ (.+) \([\d.]+ms\)$/gm);
  return [...failures].map(([, file, title = '']) => (file ? `${file} › ${title}` : title));
}

function tap(output: string): string[] {
  return namesOf(output, /^ *not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$/gim);
}

/** Under "2 failing", each title runs over a line for each group, and ends in a colon. */
function mocha(output: string): string[] {
  const closing = output
    .split(/^ {2}\d+ failing$/m)
    .slice(1)
    .join('\n');
  return namesOf(closing, /^ {2}\d+\) ((?:.+\n)*?.+):$/gm).map((title) => title.replaceAll(/\n +/g, ' › '));
}

function pytest(output: string): string[] {
  return namesOf(output, /^(?:FAILED|ERROR) (\S+\.py(?:::[^\s[]+(?:\[.*?\])?)?)(?: - .*)?$/gm);
}

function goTest(output: string): string[] {
  return [
    ...namesOf(output, /^ *--- FAIL: (\S+) \(/gm),
    ...namesOf(output, /^FAIL\s+(\S+ \[(?:build|setup) failed\])$/gm),
  ];
}

function cargoTest(output: string): string[] {
  return namesOf(output, /^test (.+) \.\.\. FAILED/gm).map((name) => name.replace(/ \(line \d+\)/, ''));
}

const READERS = [playwright, jest, vitest, nodeTest, tap, mocha, pytest, goTest, cargoTest];

/** One command may run several runners. Two tests of one name are listed twice. */
export function failedTestsIn(output: string): string[] {
  return READERS.flatMap((read) => read(output));
}

/** Those of `now` that `before` does not account for. */
export function newlyFailed(before: string[], now: string[]): string[] {
  const unmatched = [...before];
  return now.filter((name) => {
    const index = unmatched.indexOf(name);
    if (index !== -1) unmatched.splice(index, 1);
    return index === -1;
  });
}
