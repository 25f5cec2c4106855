import { z } from 'zod';
import type { Step } from './steps';

export const MODES = ['read-only', 'ask', 'edits', 'auto'] as const;
export const modeSchema = z.enum(MODES);
export type Mode = z.infer<typeof modeSchema>;

/** One thing that a tool call would do. Paths are relative to the project, with forward slashes. */
export type Access =
  | { kind: 'read'; path: string; secret?: boolean }
  | { kind: 'edit'; path: string }
  | { kind: 'command'; command: string; outsideSandbox?: boolean }
  /** Typing into a process that is already running. */
  | { kind: 'process_input'; command: string }
  /** Looking at the open page, which is on `origin` if there is one. */
  | { kind: 'look'; origin?: string }
  | { kind: 'browse'; origin: string }
  /** Something that only the user may agree to, whatever the mode and the allow rules say. */
  | { kind: 'consent'; reason: string };

/** Exactly what a call will do, as shown to the user. */
export type Preview =
  | { kind: 'diff'; path: string; patch: string }
  | { kind: 'command'; command: string; outsideSandbox?: boolean }
  | { kind: 'steps'; steps: Step[] }
  | { kind: 'text'; text: string };

export interface Decision {
  allowed: boolean;
  /** `unattended` means that it would have asked; `gate` that it was refused before permissions came into it. */
  by: 'mode' | 'rule' | 'user' | 'unattended' | 'gate';
  /** The mode or rule that decided, or the reason for a refusal. */
  detail?: string;
}
