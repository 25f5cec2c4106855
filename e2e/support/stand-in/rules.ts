// What the real service answers with a 400. Each rule throws the service's complaint.
import { imageSize } from 'image-size';
import { z } from 'zod';
import { blocksIn, isThinking } from './prompt';

const MAX_IMAGE_SIDE_PX = 2000;

const mark = z
  .strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() })
  .optional();
const plainText = z.strictObject({
  type: z.literal('text'),
  text: z
    .string()
    .regex(/\S/, 'text content blocks must contain non-whitespace text')
    .refine((text) => text.isWellFormed(), 'lone surrogate'),
});
const plainImage = z.strictObject({
  type: z.literal('image'),
  source: z.strictObject({ type: z.literal('base64'), media_type: z.string(), data: z.string() }).refine(
    ({ media_type, data }) => {
      const { type, width, height } = imageSize(Buffer.from(data, 'base64'));
      return (
        media_type === `image/${type!.replace('jpg', 'jpeg')}` && Math.max(width, height) <= MAX_IMAGE_SIDE_PX
      );
    },
    { error: 'the image is too large, or does not match its media_type' },
  ),
});
const text = plainText.extend({ cache_control: mark });
const toolResult = z
  .strictObject({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z.array(z.discriminatedUnion('type', [plainText, plainImage])),
    is_error: z.boolean().optional(),
    cache_control: mark,
  })
  .refine(
    ({ is_error, content }) =>
      !is_error || (content.length > 0 && content.every(({ type }) => type === 'text')),
    {
      error: 'an error result must hold text and nothing else',
    },
  );
const userBlock = z.discriminatedUnion('type', [
  text,
  plainImage.extend({ cache_control: mark }),
  toolResult,
]);
const assistantBlock = z.discriminatedUnion('type', [
  text,
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string().min(1) }),
  z.strictObject({
    type: z.literal('tool_use'),
    id: z.string().regex(/^[\w-]+$/),
    name: z.string(),
    input: z.record(z.string(), z.unknown()),
    cache_control: mark,
  }),
]);
const tool = z.strictObject({
  name: z.string().regex(/^[\w-]{1,128}$/),
  description: z.string(),
  input_schema: z.looseObject({
    type: z.literal('object'),
    anyOf: z.never().optional(),
    oneOf: z.never().optional(),
    allOf: z.never().optional(),
  }),
});

const requestShape = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(1).max(128_000),
  stream: z.literal(true),
  system: z.array(text).optional(),
  tools: z.array(tool).optional(),
  thinking: z
    .strictObject({ type: z.literal('adaptive'), display: z.enum(['summarized', 'omitted']) })
    .optional(),
  output_config: z.strictObject({ effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']) }).optional(),
  messages: z
    .array(
      z.discriminatedUnion('role', [
        z.strictObject({ role: z.literal('user'), content: z.array(userBlock).min(1) }),
        z.strictObject({ role: z.literal('assistant'), content: z.array(assistantBlock).min(1) }),
      ]),
    )
    .min(1),
});

export function demand(condition, complaint) {
  if (!condition) throw new Error(complaint);
}

const hasDuplicates = (values) => new Set(values).size < values.length;
const ofType = (blocks, type) => blocks.filter((block) => block.type === type);

export function checkTurns(messages) {
  demand(messages.at(-1).role === 'user', 'This model does not support assistant message prefill.');
  let unanswered: string[] = [];
  for (const { content } of messages) {
    const blocks = blocksIn(content);
    demand(!isThinking(blocks.at(-1)), 'The final block in an assistant message cannot be `thinking`.');
    for (const block of blocks) {
      if (block.type === 'tool_result') {
        demand(
          unanswered.includes(block.tool_use_id),
          'unexpected `tool_use_id` found in `tool_result` blocks',
        );
        unanswered = unanswered.filter((id) => id !== block.tool_use_id);
      } else {
        demand(
          unanswered.length === 0,
          '`tool_use` ids were found without `tool_result` blocks immediately after',
        );
      }
    }
    demand(
      unanswered.length === 0,
      '`tool_use` ids were found without `tool_result` blocks immediately after',
    );
    unanswered = ofType(blocks, 'tool_use').map(({ id }) => id);
  }
}

/** A signature is "prefix:own id:id of the thinking before it". Only the oldest thinking may be missing. */
function checkThinking(prompt) {
  let previousId;
  for (const { block, prefix } of prompt.filter((entry) => isThinking(entry.block))) {
    const [signedPrefix, id, signedPrevious] = block.signature.split(':');
    demand(
      signedPrefix === prefix && (previousId === undefined || signedPrevious === previousId),
      'Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
    );
    previousId = id;
  }
}

export function signThinking(prompt, id) {
  const previousId = prompt.findLast(({ block }) => isThinking(block))?.block.signature.split(':')[1];
  return `${prompt.at(-1).prefix}:${id}:${previousId}`;
}

export function checkShape(body) {
  const { error } = requestShape.safeParse(body);
  demand(!error, error && z.prettifyError(error));
}

export function checkPrompt(body, prompt, contextTokens) {
  const blocks = prompt.map(({ block }) => block);
  demand(!hasDuplicates((body.tools ?? []).map(({ name }) => name)), 'Tool names must be unique.');
  demand(!hasDuplicates(ofType(blocks, 'tool_use').map(({ id }) => id)), '`tool_use` ids must be unique');
  const lifetimes = prompt.flatMap(({ mark }) => (mark ? [mark.ttl ?? '5m'] : []));
  demand(lifetimes.length <= 4, 'A maximum of 4 blocks with cache_control may be provided.');
  demand(!lifetimes.join().includes('5m,1h'), 'A 1h cache_control block must not come after a 5m one.');
  checkTurns(body.messages);
  checkThinking(prompt);
  const { tokens } = prompt.at(-1);
  demand(tokens <= contextTokens, `prompt is too long: ${tokens} tokens > ${contextTokens} maximum`);
}
