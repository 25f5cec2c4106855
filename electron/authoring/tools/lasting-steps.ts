import { z } from 'zod';
import { describeStep } from '#shared/describe-step';
import { isLoopback } from '#shared/loopback';
import type { Preview } from '#shared/permissions';
import { mapAddress } from '#shared/step-table';
import type { Step } from '#shared/steps';
import { portOf } from '../../app/portable/addresses';
import { secretNamesIn } from '../../checks/expand';
import { usesRef } from '../../checks/rules';
import { namedSecret, replaceSecrets } from '../../support/redact';
import type { Needs } from '../parts';

type Parts = Needs<'browser' | 'ledger' | 'host' | 'secrets'>;

/** The browser tool has already taught the model what a step is. */
export const advertisedSteps = z.array(z.looseObject({}));

/** Steps as they can be saved: with no ref, no port that holds only for now, and no secret's value. */
export async function lastingSteps(steps: Step[], { browser, host, secrets }: Parts): Promise<Step[]> {
  const lasting = steps.some(usesRef) ? await browser.toLastingSteps(steps) : steps;
  const { url: frontPage, ports } = host.main;
  // A replay can fill in only a secret that has a name.
  const named = Object.entries(secrets.all()).flatMap(([name, value]) => namedSecret(name, value));
  const redact = (text: string): string => replaceSecrets(text, named);
  function lastingAddress(address: string): string {
    // Parsing the whole address would encode the braces of its placeholders.
    const [, origin = '', rest = ''] = /^\s*(\w+:\/\/[^/?#]*)(.*)$/.exec(address) ?? [];
    const url = URL.parse(origin);
    if (!url || !isLoopback(url)) return address;
    const path = rest.startsWith('/') ? rest : `/${rest}`;
    if (frontPage && portOf(url) === portOf(new URL(frontPage))) return path;
    const variable = Object.entries(ports).find(([, port]) => port === url.port)?.[0];
    return variable ? `${url.protocol}//${url.hostname}:$${variable}${path}` : address;
  }
  return lasting.map((step) =>
    step.action === 'fill' || step.action === 'type'
      ? { ...step, text: redact(step.text) }
      : mapAddress(step, lastingAddress),
  );
}

/** Throws for a secret with no value, after listing it where the user will see it. */
export async function demandSecrets(check: Parameters<typeof secretNamesIn>[0], parts: Parts): Promise<void> {
  const missing = secretNamesIn(check).filter((name) => !Object.hasOwn(parts.secrets.all(), name));
  if (missing.length === 0) return;
  await parts.ledger.update(
    (state) => (state.askedSecrets = [...new Set([...state.askedSecrets, ...missing])]),
  );
  for (const name of missing) parts.secrets.valueOf(name);
}

export function replayPreview(
  title: string,
  commands: string[],
  steps: Step[] = [],
  warning?: string,
): Preview {
  const lines = [
    title,
    ...commands.map((command) => `$ ${command}`),
    ...steps.map((step, index) => `${index + 1}. ${describeStep(step)}`),
    ...(warning ? ['', warning] : []),
  ];
  return { kind: 'text', text: lines.join('\n') };
}
