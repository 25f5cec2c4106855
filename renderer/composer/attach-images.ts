import { invoke } from '../state/bridge';
import { focusMessageBox, updateDraft } from '../state/drafts';
import { activeSession } from '../state/sessions';
import { showError } from '../state/toasts';

export async function attachImages(project: string, files: File[]): Promise<void> {
  const session = activeSession(project);
  focusMessageBox();
  for (const file of files) {
    if (!file.type.startsWith('image/')) {
      showError(`${file.name} is not an image. To attach a file of the project, type @ and its name.`);
      continue;
    }
    const picture = await invoke('app.savePicture', { bytes: new Uint8Array(await file.arrayBuffer()) });
    const attachment = { label: file.name, picture };
    updateDraft(project, ({ attachments }) => ({ attachments: [...attachments, attachment] }), session);
  }
}
