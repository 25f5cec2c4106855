import type { checkoutCommands, CheckoutView } from '#shared/ipc/checkouts';
import type { Project } from '../../project/project';
import type { Area, WindowContext } from '../area';
import { onNeedsUserChange, visibleCheckouts } from '../checkouts';

function viewsOf(project: Project): CheckoutView[] {
  const run = project.run.isRunning ? project.run.view() : undefined;
  return visibleCheckouts(project).map((checkout) => {
    const lane = run?.lanes.find((each) => each.checkout === checkout.id);
    const common = {
      id: checkout.id,
      runSession: lane?.session?.id,
      isBusy: project.isBusyIn(checkout),
      needsUser: checkout.browser.needsUser,
      appUrl: checkout.proof.app.url(),
    };
    if (checkout.kind === 'user') return { ...common, sessions: [] };
    // A lane stays in view from one of its sessions to the next. One that the user takes up again works in their folder.
    const closed = run?.sessions.filter(
      (each) => lane && each.lane === lane.id && !project.sessions.running.includes(each.id),
    );
    const sessions = new Set([
      ...[...(closed ?? []), ...(lane?.queued ?? [])].map(({ id }) => id),
      ...project.checkouts.sessionsIn(checkout),
    ]);
    return { ...common, lane: lane?.id, sessions: [...sessions] };
  });
}

export function checkoutsArea(context: WindowContext): Area<typeof checkoutCommands> {
  return {
    handlers: { 'checkouts.list': ({ project }) => viewsOf(context.project(project)) },

    attach(project) {
      let pushed = '';
      // At once, so that the panes of a checkout that has closed are gone before another opens under its id.
      function push(): void {
        const value = viewsOf(project);
        const json = JSON.stringify(value);
        if (json !== pushed) context.push('checkouts.list', { project: project.id, value });
        pushed = json;
      }
      const owned = new DisposableStack();
      const { checkouts, sessions, run } = project;
      for (const { changed } of [checkouts, sessions, run]) owned.use(changed.on(push));
      owned.use(onNeedsUserChange(project, push));
      return owned;
    },
  };
}
