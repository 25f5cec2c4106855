// A real app host on a real folder, in the sandbox where there is one, for the tests of this folder.
import { onTestFinished } from 'vitest';
import { sandboxStatus } from '../shell/sandbox';
import { Shell } from '../shell/shell';
import { Checkpoints } from '../workspace/checkpoints/checkpoints';
import { TestProject } from '../workspace/test-project';
import { AppHost } from './app-host';
import { Commands } from './commands';
import type { StartLimits, StartSettings } from './portable/startup';
import { Secrets } from './secrets';
import { Trees } from './trees';

export const confinesCommands = (await sandboxStatus()).available;

interface TestApp {
  project: TestProject;
  shell: Shell;
  secrets: Secrets;
  host: AppHost;
  ensure: (settings?: StartSettings) => ReturnType<AppHost['ensure']>;
}

export function openApp(files: Record<string, string>, startLimits?: StartLimits, isListed = false): TestApp {
  const project = new TestProject(files, { git: false });
  const shell = new Shell(
    Object.assign(project, { networkList: { isListed, localPorts: [], allows: async () => false } }),
  );
  const checkpoints = new Checkpoints(project);
  const vault = { hasKeyring: false, secrets: () => ({ TOKEN: 't0ken' }), async setSecret() {} };
  const secrets = new Secrets(vault, 'project', {
    redact: (text) => text,
    refresh: async () => {},
    unmistakable: async () => [],
  });
  const host = new AppHost({
    root: project.root,
    shell,
    commands: new Commands(shell, { confinesCommands }),
    secrets,
    checkpoints,
    trees: new Trees(project.root, checkpoints),
    startLimits,
  });
  onTestFinished(async () => {
    await host.main.stop();
    await shell[Symbol.asyncDispose]();
  });
  return {
    project,
    shell,
    secrets,
    host,
    ensure: (settings = {}) => host.ensure(settings, new AbortController().signal),
  };
}
