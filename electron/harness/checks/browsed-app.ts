import type { BrowsedApp } from '../../tools/browser';
import type { AppHost } from '../app/app-host';
import type { Secrets } from '../app/secrets';
import type { ProtectedFiles } from '../files/protected-files';
import { inlineFlows, mapStrings, placeholderFiller } from './expand';

/** For the browser tool: where paths lead, and flows and placeholders filled in. */
export function browsedApp({
  host,
  files,
  secrets,
}: {
  host: AppHost;
  files: ProtectedFiles;
  secrets: Secrets;
}): BrowsedApp {
  return {
    url: () => host.main.url,
    expand(steps) {
      host.main.data?.noteUseByHand();
      const usesFlows = steps.some(({ action }) => action === 'use');
      const plain = usesFlows ? inlineFlows(steps, files.read()).map(({ step }) => step) : steps;
      const fill = placeholderFiller((name) => secrets.valueOf(name));
      // A script could disguise a secret's value, and so get it past redaction.
      return plain.map((step) => (step.action === 'evaluate' ? step : mapStrings(step, fill)));
    },
  };
}
