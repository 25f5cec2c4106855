// The preview servers of Claude Code's desktop app.
import path from 'node:path';
import { z } from 'zod';
import { readJsonFile } from '../../storage/json-file';
import { SetupError } from '../../support/setup-error';
import { type Server, shellWord } from './server';

export const LAUNCH_FILE = '.claude/launch.json';
/** A further entry with such a name is another way to see the app, and no part of it. */
const ALTERNATIVE = /preview|prod|build|dist|storybook|docs|test|studio/i;

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const configurationSchema = z.object({
  name: z.string().default(''),
  runtimeExecutable: z.string().optional(),
  runtimeArgs: z.array(word).default([]),
  program: z.string().optional(),
  args: z.array(word).default([]),
  cwd: z.string().default('.'),
  env: z.record(z.string(), word).default({}),
  port: z.coerce.number().optional(),
  autoPort: z.boolean().optional(),
});
const fileSchema = z.object({ configurations: z.array(configurationSchema) });

const inProject = (text: string): string => text.replaceAll('${workspaceFolder}', '.');

function serverOf(configuration: z.infer<typeof configurationSchema>): Server {
  const { runtimeExecutable = 'node', runtimeArgs, program, args, cwd, env, port, autoPort } = configuration;
  const words = [runtimeExecutable, ...runtimeArgs, ...(program ? [program, ...args] : [])];
  return {
    command: words.map(inProject).map(shellWord).join(' '),
    cwd: path.posix.normalize(inProject(cwd)),
    env: autoPort === false && port ? { PORT: String(port), ...env } : env,
    port,
  };
}

/** The first entry, with those that run beside it, such as its API. Empty for a file that cannot be read. */
export function launchServers(root: string): Server[] {
  try {
    const { configurations = [] } = readJsonFile(path.join(root, LAUNCH_FILE), fileSchema) ?? {};
    const runnable = configurations.filter(({ runtimeExecutable, program }) => runtimeExecutable ?? program);
    const parts = runnable.filter(({ name }) => !ALTERNATIVE.test(name));
    return (parts.length > 0 ? parts : runnable.slice(0, 1))
      .filter(({ port }, index, all) => all.findIndex((other) => other.port === port) === index)
      .map(serverOf);
  } catch (error) {
    if (error instanceof SetupError) return [];
    throw error;
  }
}
