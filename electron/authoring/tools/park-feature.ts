import { z } from 'zod';
import { FEATURE_LIST_FILE, isPassing } from '#shared/features';
import { hasBeenProven } from '../../features/entries';
import { defineTool, type Tool } from '../../tools/tool';
import { accessFor, type Needs } from '../parts';

type Parts = Needs<'book'>;

export function parkFeatureTool({ book }: Parts): Tool {
  return defineTool({
    name: 'park_feature',
    description:
      'Sets a feature aside when it needs a person: a secret, an account or a decision. Say what they must do.',
    input: z.object({ feature: z.int(), reason: z.string().trim().min(1) }),
    prepare({ feature, reason }, call) {
      const entry = book.byNumber(feature, call.sessionId);
      if (isPassing(entry.status))
        throw new Error(`Feature ${feature} is proven, so there is nothing to park.`);
      if (hasBeenProven(entry) && !entry.rewording?.isRewrite) {
        throw new Error(
          `Feature ${feature} worked before, and a regression cannot be parked. Fix the app or the check.`,
        );
      }
      return {
        access: accessFor([], FEATURE_LIST_FILE),
        preview: { kind: 'text', text: `Park "${entry.description}": ${reason}` },
        async run() {
          await book.park(entry.key, reason);
          return { text: `Feature ${feature} is parked for the user. It does not count as done.` };
        },
      };
    },
  });
}
