import { z } from 'zod';
import type { BrowserLogs, BrowserState } from '../browser';
import type { Attachment } from '../events';
import { command, project } from './command';

const id = z.int();
const side = z.int().min(1).max(10_000);
const size = z.object({ width: side, height: side });
const log = z.enum(['console', 'network']);

export const browserCommands = {
  'browser.state': command({ project }).returns<BrowserState>(),
  /** Where the page goes, in the window's CSS pixels. With no `pane`, nobody can see it. */
  'browser.place': command({
    project,
    pane: z.object({ box: size.extend({ x: z.int(), y: z.int() }), covered: z.boolean() }).optional(),
  }),
  /** A data URL of the page as it looks now, to stand in for it under a menu or a dialog. */
  'browser.still': command({ project }).returns<string | undefined>(),
  /** `address` is as a person types it. */
  'browser.open': command({ project, address: z.string() }),
  'browser.go': command({ project, where: z.enum(['back', 'forward', 'reload', 'stop']) }),
  /** Moves the keyboard into the page. */
  'browser.focus': command({ project }),
  'browser.newTab': command({ project }),
  'browser.showTab': command({ project, id }),
  'browser.closeTab': command({ project, id }),
  'browser.answerDialog': command({
    project,
    id,
    answer: z.object({ accept: z.boolean(), text: z.string().optional(), silence: z.boolean().optional() }),
  }),
  'browser.takeOver': command({ project }),
  'browser.handBack': command({ project }),
  /** Answers once the user has clicked an element, or with nothing when they give up. */
  'browser.pick': command({ project }).returns<Attachment | undefined>(),
  'browser.cancelPick': command({ project }),
  'browser.resize': command({ project, viewport: size.optional() }),
  'browser.emulate': command({ project, colorScheme: z.enum(['light', 'dark']).optional() }),
  'browser.showUser': command({ project, name: z.string() }),
  /** Back to one user who is online, with the real time and no intercept rules. */
  'browser.resetConditions': command({ project }),
  'browser.openDevTools': command({ project }),
  'browser.clearStorage': command({ project }),
  'browser.logs': command({ project }).returns<BrowserLogs>(),
  'browser.clearLog': command({ project, log }),
  /** Entries of a log, fit to be sent to the agent. */
  'browser.quoteLog': command({ project, log, ids: z.array(id).min(1) }).returns<Attachment>(),
};

export interface BrowserPushes {
  'browser.state': { project: string; value: BrowserState };
  'browser.logs': { project: string; value: BrowserLogs };
}
