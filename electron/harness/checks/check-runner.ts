import { describeStep } from '#shared/describe-step';
import type { CheckBody, CheckFailure, Verdict } from '#shared/features';
import type { Step } from '#shared/steps';
import type { ProjectBrowser } from '../../browser/project-browser';
import type { Workspace } from '../../workspace/workspace';
import { isLoopback, portOf, withPorts } from '../app/addresses';
import { tailOf } from '../app/app-failure';
import type { AppServer } from '../app/app-server';
import { type Commands, describeEnding } from '../app/commands';
import type { Secrets } from '../app/secrets';
import { failureOfMismatches, redactMismatch } from '../baselines/mismatches';
import type { ProjectFiles } from '../files/project-files';
import { refuseIfTrueOfEmptyFolder, refuseIfTrueOfEmptyPage } from './empty-ground';
import { mapStrings, placeholderFiller, planCheck, type PlannedStep } from './expand';
import { CheckRefusal, refuseUnfitSteps } from './rules';

const MAX_LOG_LINES = 20;

interface Parts {
  browser: ProjectBrowser;
  workspace: Workspace;
  commands: Commands;
  secrets: Secrets;
}

export interface RunOptions {
  files: ProjectFiles;
  server: AppServer;
  signal: AbortSignal;
  frames: boolean;
  watch?: boolean;
  /** Asked when the app leads off this machine, to a sign-in page for instance. */
  allowsOutside(origin: string): Promise<boolean>;
}

type Findings = Omit<Verdict, 'at' | 'durationMs'>;
type Replay = Awaited<ReturnType<ProjectBrowser['replay']>>;

export function verdictOf(findings: Partial<Findings>, at = Date.now()): Verdict {
  const nothing = { frames: [], dialogs: [], consoleErrors: [], failedRequests: [] };
  return { at, durationMs: Date.now() - at, ...nothing, ...findings };
}

/** Runs one check, once, against a running app. */
export class CheckRunner {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async refuseIfVacuous({ steps = [], command }: CheckBody, { server, signal }: RunOptions): Promise<void> {
    const { browser, commands } = this.#parts;
    if (command) return refuseIfTrueOfEmptyFolder(this.#fillCommand(command).command, { commands, signal });
    const appHost = new URL(server.url ?? 'http://localhost').hostname;
    const filled = steps.map(this.#stepFiller(server));
    return refuseIfTrueOfEmptyPage(filled, { browser, appHost, signal });
  }

  async run(check: CheckBody, options: RunOptions): Promise<Verdict> {
    const at = Date.now();
    await options.server.reset(options.signal);
    const findings = check.command
      ? await this.#runCommand(check.command, options)
      : await this.#runSteps(planCheck(check, options.files), options);
    return verdictOf(findings, at);
  }

  /** A secret reaches a command as a variable, so that its value is never read as shell syntax. */
  #fillCommand(saved: string): { command: string; env: Record<string, string> } {
    const env: Record<string, string> = {};
    const command = placeholderFiller((name) => {
      env[name] = this.#parts.secrets.valueOf(name);
      return `\${${name}}`;
    })(saved);
    return { command, env };
  }

  #stepFiller(server: AppServer): (step: Step) => Step {
    const fill = placeholderFiller((name) => this.#parts.secrets.valueOf(name));
    return (step) =>
      mapStrings(step.action === 'goto' ? { ...step, url: withPorts(step.url, server.ports) } : step, fill);
  }

  async #runCommand(saved: string, { server, signal }: RunOptions): Promise<Partial<Findings>> {
    const { command, env } = this.#fillCommand(saved);
    const spec = { ...server.access, env: { ...env, ...server.access.env }, command, label: 'check' };
    const ended = await this.#parts.commands.runToEnd(spec, signal);
    const output = tailOf(this.#parts.secrets.redactor()(ended.output));
    if (ended.exitCode === 0) return { output };
    return { output, failure: { message: `\`${saved}\` ${describeEnding(ended)}.\n${output}`.trim() } };
  }

  async #runSteps(plan: PlannedStep[], options: RunOptions): Promise<Findings> {
    const { browser, workspace, secrets } = this.#parts;
    const { server, signal, frames, watch } = options;
    const steps = plan.map(({ step }) => step).map(this.#stepFiller(server));
    refuseUnfitSteps(steps);
    for (const step of steps) {
      const url = step.action === 'goto' ? URL.parse(step.url, server.url) : null;
      if (url && !(await belongsToApp(url, options))) {
        throw new CheckRefusal(`${url.origin} is not the app that Relevo started. Give \`goto\` a path.`);
      }
    }
    const replay = await browser.replay(steps, {
      startUrl: server.url,
      signal,
      frames,
      watch,
      resolveFile(file) {
        const { absolute, secret } = workspace.resolve(file, 'read');
        if (secret) throw new Error(`${file} holds secrets, so a check may not upload it.`);
        return absolute;
      },
      allowsOrigin(origin) {
        const url = new URL(origin);
        return isLoopback(url) ? belongsToApp(url, options) : options.allowsOutside(origin);
      },
    });
    signal.throwIfAborted();
    const redact = secrets.redactor();
    const failure =
      failureOf(replay, plan, options.files.settings.ignore_errors ?? []) ??
      failureOfMismatches(replay, plan);
    return {
      failure: failure && { ...failure, message: redact(failure.message) },
      frames: replay.frames.map((frame) => ({ ...frame, caption: redact(frame.caption) })),
      dialogs: replay.dialogs.map(({ kind, message }) => ({ kind, message: redact(message) })),
      mismatches: replay.mismatches.map((mismatch) => redactMismatch(mismatch, redact)),
      consoleErrors: replay.consoleErrors.slice(0, MAX_LOG_LINES).map(redact),
      failedRequests: replay.failedRequests.slice(0, MAX_LOG_LINES).map(redact),
    };
  }
}

async function belongsToApp(url: URL, { server, files }: RunOptions): Promise<boolean> {
  if (!isLoopback(url)) return false;
  const known = [server.url ?? '', ...(files.settings.ready ?? [])];
  const ports = known.flatMap((address) => URL.parse(withPorts(address, server.ports)) ?? []).map(portOf);
  return ports.includes(portOf(url)) || (await server.listeningPorts()).includes(portOf(url));
}

function failureOf(replay: Replay, plan: PlannedStep[], knownErrors: string[]): CheckFailure | undefined {
  const faults = [
    ...replay.dialogs
      .filter(({ answered }) => !answered)
      .map(({ kind, message }) => `No \`dialog\` step answered the ${kind} ${JSON.stringify(message)}.`),
    ...[...new Set(replay.exceptions)]
      .filter((text) => !knownErrors.some((known) => known && text.includes(known)))
      .slice(0, MAX_LOG_LINES)
      .map((text) => `Uncaught exception: ${text}`),
  ];
  const message = [replay.failure?.message, ...faults].filter(Boolean).join('\n');
  if (!replay.failure && faults.length === 0) return undefined;
  const planned = replay.failure && plan[replay.failure.index];
  return {
    message,
    step: planned && describeStep(planned.step),
    flow: planned?.flow,
    index: replay.failure?.index,
  };
}
