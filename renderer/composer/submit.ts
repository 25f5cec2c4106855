import { returnToDraft, useNewSession } from '../sessions/session-actions';
import { invoke } from '../state/bridge';
import { EMPTY_DRAFT, updateDraft, type Draft } from '../state/drafts';
import { modelForNew } from '../state/models';
import { activeSession, activeSummary, showSession } from '../state/sessions';
import { rememberSent } from './history';
import { parseSlashCommand } from './slash-commands';

/** Sessions being created, by project, so that two quick messages land in the same one. */
const creating = new Map<string, Promise<string>>();

async function createSession(project: string): Promise<string> {
  const place = useNewSession.getState()[project];
  try {
    if (place) useNewSession.setState({ [project]: 'copying' });
    const { id } = await invoke('session.create', {
      project,
      inWorktree: place !== undefined,
      model: modelForNew(project),
    });
    // Whatever was typed meanwhile moves with the user.
    updateDraft(project, (typed) => {
      updateDraft(project, () => typed, id);
      return EMPTY_DRAFT;
    });
    showSession(project, id);
    return id;
  } finally {
    creating.delete(project);
    useNewSession.setState({ [project]: place });
  }
}

function sessionToSendTo(project: string): Promise<string> | string {
  const known = activeSession(project) ?? creating.get(project);
  if (known) return known;
  const created = createSession(project);
  creating.set(project, created);
  return created;
}

/** Sends a message that the user has asked for with a button, and leaves their draft alone. */
export async function sendMessage(project: string, text: string): Promise<void> {
  // The session of a run or a tester has a task of its own.
  if (activeSummary(project)?.kind !== 'chat') showSession(project, undefined);
  await invoke('session.send', { project, session: await sessionToSendTo(project), text, attachments: [] });
}

/** Runs a slash command or sends a message. One that is refused goes back in the message box. */
export async function submitDraft(project: string, draft: Draft): Promise<void> {
  const text = draft.text.trim();
  const slash = parseSlashCommand(text);
  if (slash) {
    const { command, argument } = slash;
    updateDraft(project, () => ({ text: '' }));
    try {
      await command.run(project, argument);
    } catch (error) {
      returnToDraft({ project, session: activeSession(project) }, [{ text, attachments: [] }]);
      throw error;
    }
    // Text that the command has no use for stays in the message box, which after /new is the new session's.
    if (argument && !command.takesArgument)
      returnToDraft({ project, session: activeSession(project) }, [{ text: argument, attachments: [] }]);
    return;
  }
  if (!text && draft.attachments.length === 0) return;
  updateDraft(project, () => EMPTY_DRAFT);
  let session: string | undefined;
  try {
    session = await sessionToSendTo(project);
    await invoke('session.send', { project, session, text, attachments: draft.attachments });
    rememberSent(project, text);
  } catch (error) {
    returnToDraft({ project, session }, [draft]);
    throw error;
  }
}
