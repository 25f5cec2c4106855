import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PictureStore } from '../../storage/picture-store';
import { pruneFolder } from '../../storage/prune-folder';
import { TestProject } from '../../workspace/test-project';
import { RunHistory } from './history';

test('reports and their pictures outlive pruning, and a damaged one hides no other', async () => {
  const { dataFolder, projectFolder } = new TestProject({}, { git: false });
  const pictures = new PictureStore(dataFolder);
  const [shown, other] = ['a', 'b'].map((text) =>
    pictures.save({ bytes: Buffer.from(text), type: 'image/png' }),
  );
  const history = new RunHistory(projectFolder, pictures);
  expect(history.all()).toEqual([]);
  for (const startedAt of [9, 10, 11])
    history.keep({ run: { startedAt }, proven: [{ picture: shown }, {}] } as any);
  fs.writeFileSync(path.join(projectFolder, 'run/history/11.json'), '{"version":');
  await pruneFolder(path.join(dataFolder, 'pictures'), 0);
  expect(history.all().map(({ run }) => run.startedAt)).toEqual([10, 9]);
  expect([pictures.load(shown!)?.bytes, pictures.load(other!)]).toEqual([Buffer.from('a'), undefined]);
});
