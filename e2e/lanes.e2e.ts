// `relevo build` with checkouts of its own.
import fs from 'node:fs';
import path from 'node:path';
import { meetingOf, run, startBuilder, verify } from './support/builder';
import { appFiles, COUNTER, featureFiles, passesIn, shows } from './support/features';
import { newText } from './support/model';
import { succeeds } from './support/results';
import { expect, test } from './support/test';

const BUILD = ['--mode', 'auto', '--no-review', '--json'];
const NO_PAGES = { pages: false };

test('a conflict goes back to its session, and a feature waits for what it needs', async ({ relevo }) => {
  const names = ['red', 'blue', 'mixed'];
  const list = names.map((id) => ({
    id,
    description: id,
    ...(id === 'mixed' && { needs: ['red', 'blue'] }),
  }));
  const folder = relevo.folder({ 'colors.txt': 'none\n', ...featureFiles(list, NO_PAGES) });
  const bothBegun = meetingOf(2);
  const reminders: string[] = [];
  let seenByMixed = '';
  const model = await startBuilder(async ({ feature, told, step, results }) => {
    const prove = verify(names.indexOf(feature) + 1, `grep -q ${feature} colors.txt`);
    if (step > 0) {
      if (feature === 'mixed') seenByMixed = results;
      return { text: `${feature} is there.` };
    }
    if (feature === 'mixed') return { calls: [run('cat colors.txt; echo mixed >> colors.txt'), prove] };
    if (told.includes('conflict')) {
      reminders.push(told);
      return { calls: [run('echo red blue > colors.txt'), prove] };
    }
    await bothBegun();
    return { calls: [run(`echo ${feature} > colors.txt`), prove] };
  });

  const { code, result } = await relevo.command(['build', folder.root, '--lanes', '3', ...BUILD], model.env)
    .exited;
  model.close();
  expect([code, passesIn(folder), model.rejected], result.text).toEqual([0, [true, true, true], []]);
  expect(reminders).toEqual([expect.stringMatching(/Other work has landed[^]*conflict in colors\.txt/)]);
  expect(seenByMixed).toContain('red blue');
  expect(folder.read('colors.txt')).toBe('red blue\nmixed\n');
  expect(folder.git('branch', '--show-current').trim()).toBe(result.branch);
  expect([
    folder.git('status', '--porcelain'),
    folder.git('worktree', 'list').trim().split('\n').length,
  ]).toEqual(['', 1]);
});

test("a lane has copies of the user's files, and their folder waits while a change is in the way", async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({
    '.gitignore': 'local.txt\n',
    'title.txt': 'Old\n',
    'notes.md': 'Committed\n',
    ...featureFiles([{ description: 'A new title' }], NO_PAGES),
  });
  folder.write('local.txt', 'Ignored\n');
  folder.write('notes.md', 'Uncommitted\n');
  const build = relevo.command(['build', folder.root, ...BUILD]);

  succeeds(await model.command('cat local.txt notes.md'), /Ignored\s+Uncommitted/);
  await model.command(
    `echo Changed > local.txt; echo New > title.txt; echo Stray > '${folder.root}/stray.txt'`,
  );
  folder.write('title.txt', 'Typed meanwhile\n');
  succeeds(await model.call('verify_feature', { feature: 1, command: 'grep -q New title.txt' }));
  await model.say('The title is new.');

  const { code, result } = await build.exited;
  expect([code, result.text]).toEqual([0, expect.stringMatching(/not in your folder[^]*title\.txt/)]);
  expect(['local.txt', 'notes.md', 'title.txt'].map((name) => folder.read(name))).toEqual([
    'Ignored\n',
    'Uncommitted\n',
    'Typed meanwhile\n',
  ]);
  if (process.platform === 'linux') expect(folder.has('stray.txt')).toBe(false);
  expect(folder.git('branch', '--show-current')).toBe('main\n');
  expect(folder.git('show', `${result.branch}:title.txt`, `${result.branch}:notes.md`)).toBe(
    'New\nCommitted\n',
  );
});

test('a lane’s next session finds no tab of the last one', async ({ relevo }) => {
  const list = ['First', 'Second'].map((description) => ({ description }));
  const folder = relevo.folder({ ...appFiles(COUNTER), ...featureFiles(list) });
  const browse = (...steps: object[]) => ({ name: 'browser', input: { steps } });
  const seen: string[] = [];
  const model = await startBuilder(({ feature, step, results }) => {
    if (step === 0) return { calls: [browse({ action: 'snapshot' })] };
    if (step > 1) return { text: 'Parked.' };
    seen.push(results);
    const park = { feature: feature === 'First' ? 1 : 2, reason: 'What is it?' };
    return {
      calls: [
        browse({ action: 'goto', url: '/' }, { action: 'new_tab', url: '/' }),
        { name: 'park_feature', input: park },
      ],
    };
  });
  await relevo.command(['build', folder.root, ...BUILD], model.env).exited;
  model.close();
  expect(seen).toEqual(list.map(() => expect.stringContaining('No page is open')));
});

test('an app that runs only from its own folder is built there', async ({ relevo, model }) => {
  const list = [{ description: 'Has a heading', check: [shows('h1', 'Counter')] }, { description: 'More' }];
  const folder = relevo.folder({ ...appFiles(COUNTER), ...featureFiles(list) });
  fs.writeFileSync(path.join(folder.root, 'init.sh'), `cd '${folder.root}' && exec node server.cjs\n`);
  folder.git('commit', '--quiet', '--all', '--message=Start from a fixed path');
  const build = relevo.command(['build', folder.root, '--lanes', '2', ...BUILD]);

  expect(newText(await model.request())).toContain('1 of 2 features proven');
  succeeds(await model.command('pwd'), /my project/);
  await model.call('park_feature', { feature: 2, reason: 'More of what?' });
  await model.say('It needs an answer.');
  const { stdout, stderr } = await build.exited;
  expect(stdout + stderr).toContain('The run works in your folder');
});
