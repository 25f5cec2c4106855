import type { FaultReport } from '#shared/recording';
import { markUntrusted } from '../../browser/reading/report';

/** For the model that is to fix the fault. */
export function describeReport({ by, note, text }: FaultReport): string {
  const lead =
    by === 'user'
      ? 'The user recorded this fault, and its check cannot be replaced.'
      : 'A tester found this fault.';
  const seen = markUntrusted([note, text].filter(Boolean).join('\n'));
  return `${lead} Fix the app, then call verify_feature with no steps. When it was filed:\n${seen}`;
}
