import { z } from 'zod';

/** A request from the window. The main process parses its input with `input` before any handler sees it. */
export interface Command<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Never set: it carries the type of the answer. */
  output?: Output;
  returns<Answer>(): Command<Input, Answer>;
}

export function command<Fields extends z.ZodRawShape>(fields: Fields): Command<z.ZodObject<Fields>, void> {
  const input = z.object(fields);
  const declare = <Answer>(): Command<typeof input, Answer> => ({ input, returns: declare });
  return declare();
}

/** The id of an open project. */
export const project = z.string();

export type OutputOf<C> = C extends Command<z.ZodType, infer Output> ? Output : never;

export type Handlers<Commands extends Record<string, Command>> = {
  [Name in keyof Commands]: (
    input: z.output<Commands[Name]['input']>,
  ) => OutputOf<Commands[Name]> | Promise<OutputOf<Commands[Name]>>;
};
