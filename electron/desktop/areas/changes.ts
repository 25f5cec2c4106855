import type { changesCommands } from '#shared/ipc/changes';
import { ChangeReview } from '../../workspace/change-review';
import type { Area, Desk } from '../area';
import { checkoutAt, type Place } from '../checkouts';

export function changesArea(desk: Desk): Area<typeof changesCommands> {
  const reviewOf = (place: Place): ChangeReview => {
    const { projectFolder } = desk.project(place.project);
    const { root, workspace, checkpoints } = checkoutAt(desk, place);
    return new ChangeReview({ root, projectFolder, workspace, checkpoints });
  };
  return {
    handlers: {
      'changes.list': ({ range, ...place }) => reviewOf(place).list(range),
      'changes.patch': async ({ range, path, ...place }) => ({
        patch: await reviewOf(place).patch(range, path),
      }),
      'changes.revert': ({ range, path, ...place }) => reviewOf(place).revert(range, path),
      'changes.commit': ({ message, paths, ...place }) => reviewOf(place).commit(message, paths),
      'changes.createRepository': (place) => reviewOf(place).createRepository(),
    },
  };
}
