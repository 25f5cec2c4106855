import type { AppCommands } from '#shared/existing-app';
import { findStart } from '../app/detect/find-start';
import { findSuite } from '../app/detect/find-suite';
import type { ProtectedFiles } from '../features/files/protected-files';
import { withSettings } from '../features/files/settings-text';
import type { Ledger } from '../features/state/ledger';
import type { Phase } from '../features/state/phase';

interface Parts {
  root: string;
  files: ProtectedFiles;
  ledger: Ledger;
  phase: Phase;
}

/** Offers the user the commands that start and test an existing app. Finding them runs and writes nothing. */
export class CommandsOffer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Throws a SetupError when the settings cannot be read. */
  get commands(): AppCommands {
    const { root, files, ledger, phase } = this.#parts;
    const { settings } = files.read();
    const found = { start: findStart(settings, root), suite: settings.suite ? undefined : findSuite(root) };
    const isSettled = ledger.state.answeredCommandsOffer || phase.isCreatedByRelevo;
    return {
      saved: { start: settings.start ?? '', suite: settings.suite ?? '' },
      found,
      isOffered: !isSettled && Boolean(found.start ?? found.suite),
    };
  }

  /** With no commands, declines. An empty command removes its setting. */
  answer(commands: Partial<AppCommands['saved']> = {}): Promise<void> {
    return this.#parts.files.edit((files, state) => {
      state.answeredCommandsOffer = true;
      return withSettings(files, commands);
    });
  }
}
