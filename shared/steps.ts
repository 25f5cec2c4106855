// The one language of the browser tool, saved checks, the recorder and the Playwright export.
import { z } from 'zod';

export const MAX_STEPS = 200;

const LOCATORS = ['ref', 'role', 'label', 'placeholder', 'text', 'test_id', 'css'] as const;

export interface Target extends Partial<Record<(typeof LOCATORS)[number], string>> {
  name?: string;
  has_text?: string;
  nth?: number;
  frame?: string;
  within?: Target;
}

export const targetSchema: z.ZodType<Target, Target> = z
  .strictObject({
    ref: z.string().optional(),
    role: z.string().optional(),
    name: z.string().optional(),
    label: z.string().optional(),
    placeholder: z.string().optional(),
    text: z.string().optional(),
    test_id: z.string().optional(),
    css: z.string().optional(),
    has_text: z.string().optional(),
    nth: z.int().min(0).optional(),
    frame: z.string().optional(),
    within: z.lazy(() => targetSchema).optional(),
  })
  .refine((target) => LOCATORS.filter((key) => target[key] !== undefined).length === 1, {
    error: `A target has exactly one of ${LOCATORS.join(', ')}`,
  });

const target = targetSchema;
const stringMap = z.record(z.string(), z.string());

function step<const Action extends string, Fields extends z.ZodRawShape>(action: Action, fields: Fields) {
  return z.strictObject({ action: z.literal(action), ...fields });
}

const CONDITIONS = [
  'text',
  'value',
  'count',
  'visible',
  'checked',
  'enabled',
  'focused',
  'in_viewport',
  'attribute',
  'style',
];

function isCompleteExpectation(fields: Record<string, unknown>): boolean {
  const hasCondition = CONDITIONS.some((name) => {
    const wanted = fields[name];
    return wanted instanceof Object ? Object.keys(wanted).length > 0 : wanted !== undefined;
  });
  return fields.target === undefined ? fields.url !== undefined && !hasCondition : hasCondition;
}

export const stepSchema = z.discriminatedUnion('action', [
  step('goto', { url: z.string() }),
  step('click', { target }),
  step('double_click', { target }),
  step('right_click', { target }),
  step('hover', { target }),
  step('check', { target }),
  step('uncheck', { target }),
  step('fill', { target, text: z.string() }),
  step('press', { key: z.string(), target: target.optional() }),
  step('select', { target, option: z.string() }),
  step('upload', { target, files: z.array(z.string()) }),
  step('drag', { target, to: target }),
  step('dialog', {
    accept: z.boolean(),
    text: z.string().optional(),
    message: z.string().optional(),
    silence: z.boolean().optional(),
  }),
  step('expect', {
    target: target.optional(),
    text: z.string().optional(),
    value: z.string().optional(),
    count: z.int().min(0).optional(),
    visible: z.boolean().optional(),
    checked: z.boolean().optional(),
    enabled: z.boolean().optional(),
    focused: z.boolean().optional(),
    in_viewport: z.boolean().optional(),
    attribute: stringMap.optional(),
    style: stringMap.optional(),
    url: z.string().optional(),
    timeout_seconds: z.number().min(0).max(600).optional(),
  }).refine(isCompleteExpectation, {
    error: `An expect step has "url", or a "target" with at least one of ${CONDITIONS.join(', ')}`,
  }),
  step('use', { flow: z.string() }),
  step('tab', { index: z.int().min(0) }),
  step('resize', { width: z.int().min(100).max(4000), height: z.int().min(100).max(4000) }),
  step('reload', {}),
  step('back', {}),
  step('scroll', { target: target.optional(), by: z.number().optional() }),
  step('snapshot', { target: target.optional() }),
  step('screenshot', { target: target.optional(), full_page: z.boolean().optional() }),
  step('match_screenshot', {
    name: z.string().regex(/^[a-z0-9][a-z0-9_-]{0,59}$/, 'use lower-case letters, digits, - and _'),
    target: target.optional(),
    full_page: z.boolean().optional(),
    mask: z.array(target).optional(),
    /** The share of pixels that may differ. */
    tolerance: z.number().min(0).max(0.2).optional(),
  }),
  step('audit', {
    target: target.optional(),
    widths: z.array(z.int().min(100).max(4000)).min(1).max(5).optional(),
    /** Names of rules. */
    ignore: z.array(z.string()).optional(),
  }),
  step('console', {}),
  step('network', {}),
  step('evaluate', { script: z.string() }),
]);
export type Step = z.infer<typeof stepSchema>;
export type StepOf<Action extends Step['action']> = Extract<Step, { action: Action }>;

export const stepsSchema = z.array(stepSchema).min(1).max(MAX_STEPS);

/** What the page looked like after one step. */
export interface Frame {
  caption: string;
  /** Missing when the page could not be pictured. */
  picture?: string;
  failed?: boolean;
  /** The text of the dialog that was open, which the picture does not show. */
  dialog?: string;
}
