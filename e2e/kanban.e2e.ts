// A model built this board and wrote its checks through `relevo build`, knowing only what the requests showed.
import fs from 'node:fs';
import path from 'node:path';
import { fixtureApp } from './support/fixture-app';
import { expect, test } from './support/test';

const BREAKAGES = JSON.parse(
  fs.readFileSync(path.join(import.meta.dirname, 'fixtures/kanban-breakages.json'), 'utf8'),
);

test('the kanban board passes its eight checks, and each fails when its feature is broken', async ({
  relevo,
}) => {
  test.slow();
  const folder = fixtureApp(relevo, 'kanban');
  const verify = (...flags: string[]) => relevo.command(['verify', folder.root, '--json', ...flags]).exited;
  const working = await verify();
  expect([working.code, working.result.features], working.stderr).toEqual([0, { passing: 8, total: 8 }]);

  for (const { feature, file, from, to, fails } of BREAKAGES) {
    const sound = folder.read(file);
    folder.write(
      file,
      sound.replace(from, () => to),
    );
    const { code, result } = await verify('--feature', String(feature));
    expect([code, result.text]).toEqual([1, expect.stringContaining(fails)]);
    folder.write(file, sound);
  }
  expect(await verify('--feature', '9')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no feature 9'),
  });
});
