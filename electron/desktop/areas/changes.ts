import type { changesCommands } from '#shared/ipc/changes';
import { ChangeReview } from '../../workspace/change-review';
import type { Area, Desk } from '../area';

export function changesArea(desk: Desk): Area<typeof changesCommands> {
  const reviewOf = (project: string): ChangeReview => {
    const {
      projectFolder,
      checkout: { root, workspace, checkpoints },
    } = desk.project(project);
    return new ChangeReview({ root, projectFolder, workspace, checkpoints });
  };
  return {
    handlers: {
      'changes.list': ({ project, range }) => reviewOf(project).list(range),
      'changes.patch': async ({ project, range, path }) => ({
        patch: await reviewOf(project).patch(range, path),
      }),
      'changes.revert': ({ project, range, path }) => reviewOf(project).revert(range, path),
      'changes.commit': ({ project, message, paths }) => reviewOf(project).commit(message, paths),
      'changes.createRepository': ({ project }) => reviewOf(project).createRepository(),
    },
  };
}
