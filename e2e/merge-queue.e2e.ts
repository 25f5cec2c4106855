// A run whose lanes go on while the queue replays the rest of the checks.
import { expectAccessible } from './support/accessibility';
import { run, startBuilder, type Turn, verify } from './support/builder';
import { deferred } from './support/deferred';
import { featureFiles, passesIn } from './support/features';
import { expect, test } from './support/test';

const BUILD = ['--mode', 'auto', '--no-review', '--json'];

/** A project with two proven checks. One tells the test which parts it is replayed on, and waits while the test holds it. */
async function project(relevo, names: string[], needs = {}) {
  const replays: string[] = [];
  const [held, released] = [deferred<void>(), deferred<void>()];
  const url = await relevo.site(async (request, response) => {
    const parts = request.url.slice(1).replace('base', '');
    replays.push(parts);
    if (parts) {
      held.resolve();
      await released.promise;
    }
    response.end();
  });
  const list = [
    {
      description: 'Gate',
      check: `test -d parts && node -e "fetch('${url}/' + fs.readdirSync('parts').join(''))"`,
    },
    { description: 'Base', check: 'grep -q sound parts/base' },
    ...names.map((description) => ({ description, id: description, needs: needs[description] })),
  ];
  const files = featureFiles(list, { pages: false, replay_wait_seconds: 0 });
  const folder = relevo.folder({ 'parts/base': 'sound\n', ...files });
  return {
    folder,
    replays,
    held: held.promise,
    release: released.resolve,
    builds: ({ feature, step }: Turn, more = '') =>
      step > 0
        ? { text: `${feature} is in place.` }
        : {
            calls: [
              run(`echo ${feature} > parts/${feature}; ${more}`),
              verify(names.indexOf(feature) + 3, `grep -q ${feature} parts/${feature}`),
            ],
          },
    landed: () =>
      folder.git('log', '--reverse', '--format=%s', 'main..HEAD').trim().split('\n').filter(Boolean),
    expectTidy: () => {
      expect(folder.git('status', '--porcelain') + folder.git('for-each-ref', 'refs/relevo')).toBe('');
      expect(folder.git('worktree', 'list').trim().split('\n')).toHaveLength(1);
    },
  };
}

const closedIn = (events) =>
  events.filter(({ type }) => type === 'session_closed').map(({ number, result }) => `${number} ${result}`);

test('sessions begin on unlanded work, which outlives a kill and lands after one replay', async ({
  relevo,
}) => {
  const { folder, replays, held, release, builds, landed, expectTidy } = await project(relevo, [
    'A',
    'B',
    'C',
  ]);
  const [lastBegun, goOn] = [deferred<string>(), deferred<void>()];
  const model = await startBuilder(async (turn) => {
    if (turn.feature === 'C') {
      lastBegun.resolve(turn.told);
      await goOn.promise;
    }
    return builds(turn);
  });
  const killed = relevo.command(['build', folder.root, ...BUILD], model.env);
  await held;
  expect(await lastBegun.promise).toMatch(/4 of 5 features proven[^]*A is in place[^]*B is in place/);
  expect([landed(), passesIn(folder)]).toEqual([[], [true, true, false, false, false]]);
  killed.signal('SIGKILL');
  await killed.exited;
  folder.git('gc', '--quiet', '--prune=now');
  release();

  const resumed = relevo.command(['build', folder.root, ...BUILD], model.env);
  await expect.poll(landed, { timeout: 60_000 }).toEqual(['A', 'B']);
  goOn.resolve();
  const { code, result } = await resumed.exited;
  model.close();
  expect([code, landed(), model.rejected], result.text).toEqual([0, ['A', 'B', 'C'], []]);
  expect(replays).toEqual(['', 'A', 'AB', 'ABC']);
  expect(folder.read('claude-progress.txt').match(/\d of 5/g)).toEqual(['3 of 5', '4 of 5', '5 of 5']);
  expectTidy();
});

test('a failure in a batch goes back to its session, and takes back what was built on it', async ({
  relevo,
}) => {
  const { folder, release, builds, landed, expectTidy } = await project(relevo, ['A', 'B', 'C', 'D']);
  const told: string[] = [];
  let hasBegunLast = false;
  const model = await startBuilder(async (turn) => {
    if (turn.step === 0) told.push(turn.told);
    if (turn.feature === 'B' && turn.told.includes('fail now'))
      return turn.step > 0 ? { text: 'B is fixed.' } : { calls: [run('echo sound > parts/base')] };
    if (turn.feature === 'D' && turn.step > 0 && !hasBegunLast) {
      hasBegunLast = true;
      release();
      await new Promise(() => {});
    }
    return builds(turn, turn.feature === 'B' ? 'echo broken > parts/base' : '');
  });
  const { code, result, events } = await relevo.command(['build', folder.root, ...BUILD], model.env).exited;
  model.close();

  expect([code, landed()], result.text).toEqual([0, ['A', 'B', 'C', 'D']]);
  expect(closedIn(events)).toEqual([
    '1 proven',
    '3 set_aside',
    '4 set_aside',
    '2 proven',
    '5 proven',
    '6 proven',
  ]);
  expect(told[4]).toMatch(/passed before this session, and fail now:\s+- 2\. Base/);
  expect(told[5]).toMatch(/B is fixed[^]*git show relevo-set-aside\/session-3/);
  expect(told[5]).not.toMatch(/C is in place|Sessions that have failed/);
  expect(folder.git('show', 'relevo-set-aside/session-3:parts/C', 'relevo-set-aside/session-4:parts/D')).toBe(
    'C\nD\n',
  );
  expect(folder.git('log', '--format=%s', '-Sbroken', 'HEAD', '--', 'parts')).toBe('');
  expectTidy();
});

test('what the user commits under queued work is merged, and not held against it', async ({ relevo }) => {
  const { folder, held, release, builds, landed, expectTidy } = await project(relevo, ['A', 'B']);
  const model = await startBuilder((turn) => {
    if (!turn.feature.startsWith('Fix')) return builds(turn);
    return turn.step > 0 ? { text: 'Fixed.' } : { calls: [run('echo sound > parts/base')] };
  });
  const build = relevo.command(['build', folder.root, '--lanes', '2', ...BUILD], model.env);
  await held;
  folder.write('parts/base', 'broken\n');
  folder.git('commit', '--all', '--message=Mine');
  release();
  const { code, result, events } = await build.exited;
  model.close();

  expect([code, landed().toSorted()], result.text).toEqual([0, ['A', 'B', 'Fix: Base', 'Mine']]);
  expect(closedIn(events).toSorted()).toEqual(['1 proven', '2 proven', '3 mended']);
  expect(events.flatMap(({ caught = [] }) => caught)).toEqual([]);
  expectTidy();
});

test('a file that the user saves does not make the next session wait for every check', async ({ relevo }) => {
  const { folder, replays, held, release, builds, landed } = await project(relevo, ['A', 'B', 'C'], {
    B: ['A'],
    C: ['A'],
  });
  const replaysBeforeLast = deferred<string[]>();
  const model = await startBuilder(async (turn) => {
    if (turn.feature === 'C') replaysBeforeLast.resolve([...replays]);
    if (turn.feature === 'B') await replaysBeforeLast.promise;
    return builds(turn);
  });
  const build = relevo.command(['build', folder.root, '--lanes', '2', ...BUILD], model.env);
  await held;
  folder.write('diary.md', 'A thought\n');
  release();
  const { code, result } = await build.exited;
  model.close();

  expect([code, landed().toSorted()], result.text).toEqual([0, ['A', 'B', 'C']]);
  expect(await replaysBeforeLast.promise).toEqual(['', 'A']);
  expect(replays.at(-1)).toBe('ABC');
});

test('queued work that conflicts with another lane’s goes back to its session', async ({ relevo }) => {
  const { folder, release, builds, landed, expectTidy } = await project(relevo, ['A', 'B', 'C']);
  release();
  const begun = deferred<void>();
  const reminders: string[] = [];
  const model = await startBuilder(async (turn) => {
    if (turn.feature === 'C') begun.resolve();
    await begun.promise;
    if (!turn.told.includes('cannot close'))
      return builds(turn, turn.feature === 'C' ? '' : `echo ${turn.feature} > title`);
    if (turn.step > 0) return { text: 'Merged.' };
    reminders.push(turn.told);
    return { calls: [run('echo A B > title')] };
  });
  const { code, result } = await relevo.command(['build', folder.root, '--lanes', '3', ...BUILD], model.env)
    .exited;
  model.close();

  expect([code, landed().toSorted(), folder.read('title')], result.text).toEqual([
    0,
    ['A', 'B', 'C'],
    'A B\n',
  ]);
  expect(reminders).toEqual([expect.stringContaining('conflict in title')]);
  expectTidy();
});

test('the window shows work that waits to land, and what is rolled back when it fails', async ({
  relevo,
}) => {
  const { folder, held, release, builds, landed } = await project(relevo, ['A', 'B', 'C']);
  const [lastBegun, goOn] = [deferred<void>(), deferred<void>()];
  const model = await startBuilder(async (turn) => {
    if (turn.feature === 'C') lastBegun.resolve();
    const isSentBack = turn.feature === 'B' && turn.told.includes('fail now');
    if (turn.feature === 'C' || isSentBack) await goOn.promise;
    if (isSentBack) return turn.step > 0 ? { text: 'Fixed.' } : { calls: [run('echo sound > parts/base')] };
    return builds(turn, turn.feature === 'B' ? 'echo broken > parts/base' : '');
  });
  const { page, invoke, project: id } = await relevo.window(folder, { env: model.env });
  await invoke('app.updateSettings', { changes: { review: false } });
  await invoke('permissions.setNetwork', { project: id, network: 'open' });
  const request = { limits: {}, reviewsList: false, ownBranch: true, laneCount: 1, journeys: false };
  await invoke('run.start', { project: id, request });
  await held;
  await page.getByRole('tab', { name: 'Features' }).click();
  const row = page.getByRole('listitem', { name: 'Session 1, in the queue' });
  await expect(row).toContainText('Waiting to land');
  await expect(page.getByRole('listitem', { name: 'Queue', exact: true })).toContainText(
    'Replaying the proven checks',
  );
  await expect(page.getByRole('option', { name: /^3 A/ })).toContainText('Queued');
  await row.getByRole('button', { name: 'Read session 1' }).click();
  await expectAccessible(page, 'run-queue');
  await page.getByRole('tab', { name: 'Browser' }).click();
  await expect(page.getByText('This session’s work lands once every check has passed on it.')).toBeVisible();
  await expectAccessible(page, 'run-queued-session');
  await page.getByRole('tab', { name: 'Features' }).click();

  const { run: state } = await invoke('run.state', { project: id });
  await expect(
    invoke('session.delete', { project: id, session: state.lanes[0].queued[0].id }),
  ).rejects.toThrow(/waiting to land/);
  await lastBegun.promise;
  release();
  await expect(page.getByRole('listitem', { name: 'Session 3, rolled back' })).toContainText(
    'Began on session 2',
    { timeout: 60_000 },
  );
  await expect(page.getByRole('listitem', { name: 'Lane 1' })).toContainText('Sent back');
  await expectAccessible(page, 'run-sent-back');
  goOn.resolve();
  await expect.poll(landed, { timeout: 60_000 }).toEqual(['A', 'B', 'C']);
  await expect(row).toBeHidden();
  model.close();
});
