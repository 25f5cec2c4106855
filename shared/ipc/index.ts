// The one channel map that types both ends of the bridge between the window and the main process.
import type { z } from 'zod';
import { appCommands, type AppPushes } from './app';
import { browserCommands, type BrowserPushes } from './browser';
import { changesCommands, type ChangesPushes } from './changes';
import { checkoutCommands, type CheckoutPushes } from './checkouts';
import type { OutputOf } from './command';
import { doctorCommands } from './doctor';
import { existingAppCommands } from './existing-app';
import { exportCommands } from './export';
import { extensionCommands, type ExtensionPushes } from './extensions';
import { featureCommands, type FeaturePushes } from './features';
import { historyCommands, type HistoryPushes } from './history';
import { longRunCommands, type LongRunPushes } from './long-run';
import { modelCommands, type ModelPushes } from './models';
import { permissionCommands, type PermissionPushes } from './permissions';
import { reviewCommands, type ReviewPushes } from './review';
import { sessionCommands, type SessionPushes } from './session';
import { terminalCommands, type TerminalPushes } from './terminal';
import { visualCommands, type VisualPushes } from './visual';
import { worktreeCommands, type WorktreePushes } from './worktrees';

export const commands = {
  ...appCommands,
  ...modelCommands,
  ...sessionCommands,
  ...permissionCommands,
  ...checkoutCommands,
  ...terminalCommands,
  ...browserCommands,
  ...changesCommands,
  ...historyCommands,
  ...featureCommands,
  ...existingAppCommands,
  ...exportCommands,
  ...visualCommands,
  ...doctorCommands,
  ...extensionCommands,
  ...longRunCommands,
  ...reviewCommands,
  ...worktreeCommands,
};

export type Commands = typeof commands;
export type CommandName = keyof Commands;
export type CommandInput<Name extends CommandName> = z.input<Commands[Name]['input']>;
export type CommandOutput<Name extends CommandName> = OutputOf<Commands[Name]>;

export type Pushes = AppPushes &
  ModelPushes &
  SessionPushes &
  PermissionPushes &
  CheckoutPushes &
  TerminalPushes &
  BrowserPushes &
  ChangesPushes &
  HistoryPushes &
  FeaturePushes &
  VisualPushes &
  ExtensionPushes &
  ReviewPushes &
  WorktreePushes &
  LongRunPushes;

/** Errors travel as data, since Electron would wrap a thrown one in text of its own. */
export type Answer<Value> = { ok: true; value: Value } | { ok: false; message: string };

/** What the preload exposes as `window.relevo`. */
export interface Bridge {
  invoke(name: CommandName, input: unknown): Promise<Answer<unknown>>;
  listen(listener: (name: keyof Pushes, payload: unknown) => void): void;
  pathOf(file: File): string;
}
