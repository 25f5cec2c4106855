import { z } from 'zod';
import { errorMessage } from '#shared/error-message';
import type { Handlers } from '#shared/ipc/command';
import { type CommandName, commands, type Commands } from '#shared/ipc/index';
import type { Log } from '../storage/log';
import { SetupError } from '../support/setup-error';
import { type Answerer, NO_SUCH_COMMAND } from './ipc';

const isCommandName = (name: unknown): name is CommandName =>
  typeof name === 'string' && Object.hasOwn(commands, name);

/** Every input is parsed before a handler sees it. `all` is awaited only for a command that `early` lacks. */
export function answerWith(
  early: Partial<Handlers<Commands>>,
  all: () => Promise<Handlers<Commands>>,
  log: Log,
): Answerer {
  return async (name, input) => {
    if (!isCommandName(name)) return NO_SUCH_COMMAND;
    const parsed = commands[name].input.safeParse(input);
    if (!parsed.success) return { ok: false, message: z.prettifyError(parsed.error) };
    try {
      const handle = (early[name] ?? (await all())[name]) as (input: unknown) => unknown;
      return { ok: true, value: await handle(parsed.data) };
    } catch (error) {
      if (!(error instanceof SetupError)) log.error(`${name} failed`, error);
      return { ok: false, message: errorMessage(error) };
    }
  };
}
