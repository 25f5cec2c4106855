import { z } from 'zod';
import { FEATURE_LIST_FILE, newFeatureSchema } from '#shared/features';
import { defineTool, type Tool } from '../../tools/tool';
import { accessFor, type Needs } from '../parts';

type Parts = Needs<'book' | 'phase'>;

export function addFeaturesTool({ book, phase }: Parts): Tool {
  return defineTool({
    name: 'add_features',
    description:
      'Appends features to the list, as failing. Each is one behaviour that a user could try, with a unique description and its steps in plain words. `needs`: the `id`s of features to prove first.',
    input: z.object({ features: z.array(newFeatureSchema).min(1) }),
    advertisedInput: z.object({
      features: z.array(
        newFeatureSchema.extend({ id: z.string().optional(), needs: z.array(z.string()).optional() }),
      ),
    }),
    prepare: ({ features }, call) => ({
      access: accessFor([], FEATURE_LIST_FILE),
      preview: { kind: 'text', text: features.map(({ description }) => `Add: ${description}`).join('\n') },
      async run() {
        if (phase.run === 'coding') {
          await book.propose(features);
          return {
            text: 'Proposed. During a run, new features wait for the user to accept them. Go on with your own.',
          };
        }
        if (!book.hasList) await phase.noteNewList();
        await book.add(features);
        const entries = book.entries(call.sessionId);
        const [first, last] = [entries.at(-features.length)?.number, entries.at(-1)?.number];
        const numbers = first === last ? `feature ${first}` : `features ${first} to ${last}`;
        return { text: `Added ${numbers}, as failing. The list holds ${entries.length}.` };
      },
    }),
  });
}
