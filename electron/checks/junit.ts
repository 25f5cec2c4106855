export interface TestCase {
  name: string;
  group: string;
  durationMs: number;
  failure?: string;
  /** The first try's failure, when the retry passed. */
  flake?: string;
  /** What a check that passed leaves unproven. */
  unproven?: string;
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** XML cannot hold most control characters at all, not even escaped. */
function escape(text: string): string {
  return text
    .toWellFormed()
    .replaceAll(/[^\P{Cc}\t\n]|[\uFFFE\uFFFF]/gu, '')
    .replaceAll(/[&<>"]/g, (character) => ENTITIES[character] ?? '');
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function element({ name, group, durationMs, failure, flake, unproven }: TestCase): string {
  const head = `    <testcase name="${escape(name)}" classname="${escape(group)}" time="${seconds(durationMs)}"`;
  const notes = [unproven && `Only partly proven: ${unproven}`, flake && `Flaky. The first try: ${flake}`]
    .filter(Boolean)
    .join('\n');
  const properties = unproven ? '<properties><property name="status" value="partial"/></properties>' : '';
  const child =
    failure === undefined
      ? notes && `${properties}<system-out>${escape(notes)}</system-out>`
      : `<failure message="${escape(failure.split('\n', 1).join(''))}">${escape(failure)}</failure>`;
  return child ? `${head}>\n      ${child}\n    </testcase>` : `${head}/>`;
}

export function junitReport(suite: string, cases: TestCase[]): string {
  const failures = cases.filter(({ failure }) => failure !== undefined).length;
  const time = seconds(cases.reduce((sum, { durationMs }) => sum + durationMs, 0));
  const totals = `tests="${cases.length}" failures="${failures}" errors="0" time="${time}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="${escape(suite)}" ${totals}>`,
    ...cases.map(element),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
