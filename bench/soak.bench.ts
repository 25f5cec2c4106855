// A long run in the window, in three lanes, beside a user who edits and commits, and killed at seeded moments.
// FEATURES and SEED change it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBuilder } from '../e2e/support/builder';
import { click, fill, passesIn, shows } from '../e2e/support/features';
import { expect, test } from '../e2e/support/test';
import { chatProject, partOf, stepsOfPart, writePart } from './support/chat-night';
import { compare, median, report } from './support/figures';
import { processesIn } from './support/leftovers';
import { ownMemoryMiB, withDescendants } from './support/memory';

const FEATURES = Number(process.env.FEATURES ?? 100);
const SEED = Number(process.env.SEED ?? 1);
const PROVEN = 20;
/** A kill would hide a leak, so the middle of the run is one process. */
const isCalm = (part: number) => part > 0.3 * FEATURES && part <= 0.9 * FEATURES;
const randomFor = (part: number) => createHash('sha256').update(`${SEED} ${part}`).digest();

const signedIn = shows('#account', 'Signed in');
const SCENES = [
  [{ action: 'new_tab', url: '/' }, signedIn],
  [{ action: 'resize', width: 700, height: 600 }],
  [{ action: 'request', url: '/api/chats', status: 200 }],
  [
    { action: 'offline', offline: true },
    { action: 'offline', offline: false },
  ],
  [{ action: 'emulate', color_scheme: 'dark', locale: 'de-DE' }],
  [{ action: 'as', user: 'guest' }, shows('#login h1', 'Welcome'), { action: 'as', user: 'main' }],
  [{ action: 'type', target: { label: 'Search' }, text: 'né' }],
  [{ action: 'intercept', url: '/api/me', delay_ms: 50 }],
  [fill('Search', 'x'), { action: 'new_tab', url: '/' }, { action: 'close_tab' }],
  [
    { action: 'remember', name: 'who', target: { css: '#account' } },
    click('New chat'),
    shows('#account', '{{who}}'),
  ],
];
/** These restart the app, which is slow, so few checks have them. */
const RARE_SCENES = [
  [{ action: 'restart' }, { action: 'reload' }, signedIn],
  [{ action: 'clock', advance_seconds: 3600 }],
];
const sceneOf = (part: number) => RARE_SCENES[(part % 50) - 5] ?? SCENES[part % SCENES.length]!;

test(`${FEATURES} features in three lanes`, async ({ relevo }) => {
  const folder = chatProject(relevo, { proven: PROVEN, open: FEATURES });
  const parts = Array.from({ length: FEATURES }, (_, index) => index + 1);
  const checkouts = () => fs.readdirSync(path.join(folder.root, '.git/worktrees')).length;
  const samples: { mainMiB: number; processes: number; checkouts: number }[] = [];
  const [diary, commits]: [string[], string[]] = [[], []];
  let window: Awaited<ReturnType<typeof relevo.window>>;
  let [reached, kills] = [0, 0];

  function actAsUser(part: number) {
    const random = randomFor(part);
    if (random[3]! < 50) {
      diary.push(`Thought ${part}\n`);
      folder.write('diary.md', diary.join(''));
    }
    if (random[4]! >= 20) return;
    folder.write(`notes-${part}.md`, `Note ${part}\n`);
    // A person whose commit meets another git's lock gives the command again.
    commits.push(`Note ${part}`);
    void expect(() => {
      folder.git('add', `notes-${part}.md`);
      folder.git('commit', `--message=Note ${part}`, `notes-${part}.md`);
    }).toPass();
  }
  function onNewSession(part: number) {
    reached = part;
    const [random, victim] = [randomFor(part), window.app.process()];
    actAsUser(part);
    if (isCalm(part)) {
      const processes = withDescendants(String(victim.pid)).length;
      samples.push({ mainMiB: ownMemoryMiB(victim.pid!), processes, checkouts: checkouts() });
    } else if (random[0]! < 85)
      void sleep(random.readUInt16BE(1) % 15_000).then(() => victim.kill('SIGKILL'));
    if (part % 10 === 0) console.log(`Session ${part}, after ${kills} kills`, samples.at(-1) ?? '');
  }
  const reminders: string[] = [];
  const model = await startBuilder(({ feature, step, told }) => {
    const part = partOf(feature);
    if (part > reached) onNewSession(part);
    if (step > 0) return { text: `Built part ${part}.` };
    if (told.includes('cannot close') || !part) reminders.push(told);
    const steps = [...sceneOf(part), ...stepsOfPart(part)];
    const clear = { name: 'run_command', input: { command: `rm -f src/parts/${part}.js` } };
    const look = {
      name: 'browser',
      input: {
        steps: [
          { action: 'goto', url: '/' },
          { action: 'resize', width: 500 + part, height: 600 },
        ],
      },
    };
    return {
      calls: [
        clear,
        writePart(part),
        look,
        { name: 'verify_feature', input: { feature: PROVEN + part, steps } },
      ],
    };
  });

  const startedAt = performance.now();
  let ended;
  for (; !ended; kills++) {
    window = await relevo.window(folder, { env: model.env });
    const { app, page, invoke, project } = window;
    const request = {
      limits: { failedSessions: 6 },
      reviewsList: false,
      ownBranch: true,
      laneCount: 3,
      journeys: false,
    };
    await invoke(kills === 0 ? 'run.start' : 'run.resume', { project, ...(kills === 0 && { request }) });
    const process = app.process();
    for (let tick = 0; !ended && process.signalCode === null; tick++) {
      await sleep(2000);
      const state = await invoke('run.state', { project }).catch(() => undefined);
      if (state && state.run.status !== 'running') ended = state.run;
      const lane = page
        .getByRole('navigation', { name: 'Checkouts' })
        .getByRole('button')
        .nth(tick % 4);
      if (tick % 5 === 0) await lane.click({ timeout: 2000 }).catch(() => undefined);
      expect(process.exitCode).toBeNull();
    }
  }
  await window!.app.close();
  model.close();

  expect([ended.status, model.rejected], ended.reason).toEqual(['done', []]);
  expect(passesIn(folder).filter(Boolean)).toHaveLength(PROVEN + FEATURES);
  const provenIn = (text: string) =>
    Array.from(text.matchAll(/[Pp]roven: Part (\d+)/g), ([, part]) => Number(part)).sort((a, b) => a - b);
  expect(provenIn(folder.read('claude-progress.txt'))).toEqual(parts);
  expect(provenIn(folder.git('log'))).toEqual(parts);
  expect(
    folder.git('log', '--reverse', '--format=%s', '--grep=^Note').trim().split('\n').filter(Boolean),
  ).toEqual(commits);
  expect([folder.read('diary.md'), folder.git('status', '--porcelain')]).toEqual([
    diary.join(''),
    '?? diary.md\n',
  ]);
  expect([
    folder.git('worktree', 'list').trim().split('\n').length,
    folder.git('for-each-ref', 'refs/relevo'),
  ]).toEqual([1, '']);
  for (const place of [folder.root, relevo.dataFolder, relevo.env.HOME])
    expect(await processesIn(place)).toEqual([]);

  const facts = `${ended.sessions.length} sessions, ${kills - 1} kills, ${diary.length} edits, ${commits.length} commits and ${reminders.length} reminders`;
  report(`Soak of ${facts}, with nothing lost`, (performance.now() - startedAt) / 60_000, 'min');
  const quarter = Math.ceil(samples.length / 4);
  for (const [field, unit] of [
    ['mainMiB', 'MiB in the main process'],
    ['processes', 'processes'],
    ['checkouts', 'checkouts'],
  ] as const) {
    const [first, last] = [samples.slice(0, quarter), samples.slice(-quarter)].map((some) =>
      median(some.map((each) => each[field])),
    );
    compare(
      `At the end of ${samples.length} sessions in one process`,
      { value: last!, peer: 'at the start', peerValue: first!, unit },
      { atMost: 1.3 },
    );
  }
});
