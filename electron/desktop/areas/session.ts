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
  /** For commands that make a request, which must not start without a key. */
  const connected = (named: Named): Session => (desk.project(named.project).requireModel(), sessionOf(named));
  function idleFiles({ project }: Named): Parameters<typeof rewind>[1] {
    const {
      isBusy,
      checkout: { checkpoints },
    } = desk.project(project);
    if (isBusy) throw new SetupError('The agent is working in this folder. Stop it before you rewind.');
    return { checkpoints, warn: (message) => desk.host.warn(message) };
  }

  return {
    attach: (project) => forwardEvents(desk, project),
    handlers: {
      'session.list': ({ project }) => desk.project(project).sessions.list(),
      'session.create'({ project }) {
        const { sessions } = desk.project(project);
        return sessions.summary(sessions.create().id);
      },
      'session.load': ({ project, session }) => desk.project(project).sessions.snapshot(session),
      'session.rename': ({ project, session, title }) =>
        desk.project(project).sessions.rename(session, title),
      'session.delete': ({ project, session }) => desk.project(project).sessions.delete(session),
      async 'session.send'({ text, attachments, ...named }) {
        const project = desk.project(named.project);
        const mentioned = await mentionedIn(project, text);
        refuseBetweenTurns(project, named.session);
        project.checkouts.of(named.session).browser.handBack();
        void connected(named).send({ author: 'user', text, attachments: [...attachments, ...mentioned] });
      },
      'session.unqueue': (named) => sessionOf(named).unqueue(),
      'session.stop': (named) => sessionOf(named).stop(),
      'session.continue': (named) => void connected(named).continue(),
      'session.compact': (named) => void connected(named).compact(),
      'session.setMemory': ({ memory, ...named }) => sessionOf(named).editMemory(memory),
      'session.context'(named) {
        const { service, settings } = desk.project(named.project);
        const windowTokens = windowTokensOf(service, settings);
        return contextReport(sessionOf(named).log.conversation.window, windowTokens);
      },
      'session.search': ({ project, query }) => desk.project(project).store.search(query),
      'session.export': ({ project, session }) => exportTranscript(desk, desk.project(project), session),
      'session.rewind': (input) => rewind(sessionOf(input), idleFiles(input), input),
      'session.editsAtRisk': ({ seq, ...named }) =>
        seq === undefined
          ? editsLostByUndo(sessionOf(named), idleFiles(named))
          : editsLostByRewind(sessionOf(named), idleFiles(named), seq),
      'session.undoRewind': (named) => undoRewind(sessionOf(named), idleFiles(named)),
      'session.fork': ({ project, session, seq }) => desk.project(project).sessions.fork(session, seq),
      'session.findFiles': ({ project, query }) => desk.project(project).checkout.workspace.findFiles(query),
    },
  };
}
