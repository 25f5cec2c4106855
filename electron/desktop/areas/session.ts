import fs from 'node:fs/promises';
import { dialog } from 'electron';
import { activeBranch } from '#shared/active-branch';
import type { LiveEvent, LoggedEvent } from '#shared/events';
import type { sessionCommands } from '#shared/ipc/session';
import { contextReport } from '../../context/context-report';
import { transcriptMarkdown } from '../../memory/transcript-markdown';
import { mentionedIn } from '../../project/mentions';
import type { Project } from '../../project/project';
import { editsLostByRewind, editsLostByUndo, rewind, undoRewind } from '../../sessions/rewind';
import { windowTokensOf } from '../../sessions/running-turn';
import type { Session } from '../../sessions/session';
import { SetupError } from '../../support/setup-error';
import type { Area, Desk } from '../area';
import { checkoutAt, requireIdle } from '../checkouts';

const FRAME_MS = 16;

/** Sends a project's events on in one message a frame, however quickly they come. */
function forwardEvents(desk: Desk, { id: project, sessions }: Project): Disposable {
  const waiting = new Map<string, (LoggedEvent | LiveEvent)[]>();
  function flush(): void {
    for (const [session, events] of waiting) desk.push('session.events', { project, session, events });
    waiting.clear();
  }
  const listeners = new DisposableStack();
  listeners.use(sessions.changed.on(() => desk.push('session.listChanged', { project })));
  listeners.use(
    sessions.events.on(({ session, event }) => {
      if (waiting.size === 0) setTimeout(flush, FRAME_MS);
      if (!waiting.get(session)?.push(event)) waiting.set(session, [event]);
    }),
  );
  return listeners;
}

async function exportTranscript(desk: Desk, { sessions }: Project, id: string): Promise<string | undefined> {
  const { title } = sessions.summary(id);
  const { filePath } = await dialog.showSaveDialog(desk.window, {
    defaultPath: `${title.replaceAll(/[^\p{L}\p{N}]+/gu, '-')}.md`,
    filters: [{ name: 'Markdown', extensions: ['md'] }],
  });
  if (filePath)
    await fs.writeFile(filePath, transcriptMarkdown(title, activeBranch(sessions.get(id).log.all())));
  return filePath || undefined;
}

/** Between a lane's turns, a message would change files that are being judged, or else reach the user's folder and not the lane. */
function refuseBetweenTurns({ sessions, run }: Project, id: string): void {
  if (sessions.summary(id).kind !== 'build' || sessions.running.includes(id)) return;
  const lane = run.view()?.lanes.find(({ session }) => session?.id === id);
  if (!lane || (lane.inPlace && !run.isRunning)) return;
  throw new SetupError(
    run.isRunning
      ? 'Relevo is checking this session’s work, so it takes no message now. Leave a note for the next session instead.'
      : `This session’s work is in lane ${lane.id}, and not in your folder. Resume the run, and then send your message.`,
  );
}

export function sessionArea(desk: Desk): Area<typeof sessionCommands> {
  type Named = { project: string; session: string };
  const sessionOf = ({ project, session }: Named): Session => desk.project(project).sessions.get(session);
  /** For commands that make a request, which need a key and the session's checkout. */
  async function connected(named: Named): Promise<Session> {
    const project = desk.project(named.project);
    project.requireModel();
    await project.worktrees.open(named.session);
    return sessionOf(named);
  }
  async function idleFiles(named: Named): Promise<Parameters<typeof rewind>[1]> {
    const project = desk.project(named.project);
    const checkout = await project.worktrees.open(named.session);
    requireIdle(project, checkout);
    return { checkpoints: checkout.checkpoints, warn: (message) => desk.host.warn(message) };
  }

  return {
    attach: (project) => forwardEvents(desk, project),
    handlers: {
      'session.list': ({ project }) => desk.project(project).sessions.list(),
      async 'session.create'({ project, inWorktree }) {
        const { sessions, worktrees, isTrusted } = desk.project(project);
        if (inWorktree && !isTrusted)
          throw new SetupError('A worktree is added to git. Trust the folder first.');
        const giveWorktree = inWorktree ? await worktrees.prepare() : undefined;
        const { id } = sessions.create();
        giveWorktree?.(id);
        await worktrees.open(id);
        return sessions.summary(id);
      },
      'session.load': ({ project, session }) => desk.project(project).sessions.snapshot(session),
      'session.rename': ({ project, session, title }) =>
        desk.project(project).sessions.rename(session, title),
      async 'session.delete'({ project, session }) {
        const { sessions, worktrees } = desk.project(project);
        await sessions.get(session).stop();
        await worktrees.forget(session);
        await sessions.delete(session);
      },
      async 'session.send'({ text, attachments, ...named }) {
        const project = desk.project(named.project);
        const session = await connected(named);
        const checkout = project.checkouts.of(named.session);
        const mentioned = await mentionedIn(project, checkout, text);
        refuseBetweenTurns(project, named.session);
        checkout.browser.handBack();
        void session.send({ author: 'user', text, attachments: [...attachments, ...mentioned] });
      },
      'session.unqueue': (named) => sessionOf(named).unqueue(),
      'session.stop': (named) => sessionOf(named).stop(),
      'session.continue': async (named) => void (await connected(named)).continue(),
      'session.compact': async (named) => void (await connected(named)).compact(),
      'session.setMemory': ({ memory, ...named }) => sessionOf(named).editMemory(memory),
      'session.context'(named) {
        const { service, settings } = desk.project(named.project);
        const windowTokens = windowTokensOf(service, settings);
        return contextReport(sessionOf(named).log.conversation.window, windowTokens);
      },
      'session.search': ({ project, query }) => desk.project(project).store.search(query),
      'session.export': ({ project, session }) => exportTranscript(desk, desk.project(project), session),
      'session.rewind': async (input) => rewind(sessionOf(input), await idleFiles(input), input),
      'session.editsAtRisk': async ({ seq, ...named }) =>
        seq === undefined
          ? editsLostByUndo(sessionOf(named), await idleFiles(named))
          : editsLostByRewind(sessionOf(named), await idleFiles(named), seq),
      'session.undoRewind': async (named) => undoRewind(sessionOf(named), await idleFiles(named)),
      'session.fork'({ project, session, seq }) {
        const { sessions, worktrees } = desk.project(project);
        const fork = sessions.fork(session, seq);
        worktrees.fork(session, fork.id);
        return fork;
      },
      'session.findFiles': ({ query, ...place }) => checkoutAt(desk, place).workspace.findFiles(query),
    },
  };
}
