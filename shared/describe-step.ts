import type { Step, StepOf, Target } from './steps';

const quote = (text: string): string => JSON.stringify(text);

function describeLocator(target: Target): string {
  if (target.ref !== undefined) return `element ${target.ref}`;
  if (target.role !== undefined) {
    return target.name === undefined ? target.role : `${target.role} ${quote(target.name)}`;
  }
  if (target.label !== undefined) return `field ${quote(target.label)}`;
  if (target.placeholder !== undefined) return `placeholder ${quote(target.placeholder)}`;
  if (target.text !== undefined) return `text ${quote(target.text)}`;
  if (target.test_id !== undefined) return `test id ${quote(target.test_id)}`;
  return target.css ?? '';
}

export function describeTarget(target: Target): string {
  return [
    describeLocator(target),
    target.has_text !== undefined && `with ${quote(target.has_text)}`,
    target.nth !== undefined && `(nth ${target.nth})`,
    target.within && `in ${describeTarget(target.within)}`,
    target.frame !== undefined && `in frame ${target.frame}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function describeExpectation(step: StepOf<'expect'>): string {
  const state = (wanted: boolean | undefined, name: string): string | false =>
    wanted !== undefined && `${wanted ? 'to' : 'not to'} be ${name}`;
  const entries = (map: Record<string, string> | undefined, kind: string): string[] =>
    Object.entries(map ?? {}).map(([name, value]) => `to have ${kind} ${name} ${quote(value)}`);
  const conditions = [
    step.text !== undefined && `to contain ${quote(step.text)}`,
    step.value !== undefined && `to have value ${quote(step.value)}`,
    step.count !== undefined && `to match ${step.count} ${step.count === 1 ? 'element' : 'elements'}`,
    state(step.visible, 'visible'),
    state(step.checked, 'checked'),
    state(step.enabled, 'enabled'),
    state(step.focused, 'focused'),
    state(step.in_viewport, 'in the viewport'),
    ...entries(step.attribute, 'attribute'),
    ...entries(step.style, 'style'),
  ].filter(Boolean);
  const parts = [
    step.target && `${describeTarget(step.target)} ${conditions.join(' and ')}`.trim(),
    step.url !== undefined && `the address to contain ${quote(step.url)}`,
  ];
  return `Expect ${parts.filter(Boolean).join(', and ')}`;
}

function describeAnswer({ accept, message, text }: StepOf<'dialog'>): string {
  const which = message === undefined ? '' : ` about ${quote(message)}`;
  const reply = text === undefined ? '' : ` with ${quote(text)}`;
  return `${accept ? 'Accept' : 'Dismiss'} the dialog${which}${reply}`;
}

function describeLeeway({ mask = [], tolerance }: StepOf<'match_screenshot'>): string {
  const masked = mask.length > 0 ? `, apart from ${mask.map(describeTarget).join(' and ')}` : '';
  return tolerance ? `${masked}, within ${Number((tolerance * 100).toFixed(3))}%` : masked;
}

const VERBS = {
  click: 'Click',
  double_click: 'Double-click',
  right_click: 'Right-click',
  hover: 'Hover over',
  check: 'Check',
  uncheck: 'Uncheck',
};

/** One line of plain words for a step: its caption in the pane, an approval or a report. */
export function describeStep(step: Step): string {
  const subject = 'target' in step && step.target ? describeTarget(step.target) : 'the page';
  switch (step.action) {
    case 'goto':
      return `Go to ${step.url}`;
    case 'fill':
      return `Fill ${subject} with ${quote(step.text)}`;
    case 'press':
      return step.target ? `Press ${step.key} in ${subject}` : `Press ${step.key}`;
    case 'select':
      return `Select ${quote(step.option)} in ${subject}`;
    case 'upload':
      return `Upload ${step.files.join(', ') || 'no file'} to ${subject}`;
    case 'drag':
      return `Drag ${subject} to ${describeTarget(step.to)}`;
    case 'dialog':
      return describeAnswer(step);
    case 'expect':
      return describeExpectation(step);
    case 'use':
      return `Use the flow ${quote(step.flow)}`;
    case 'tab':
      return `Switch to tab ${step.index}`;
    case 'resize':
      return `Resize to ${step.width}×${step.height}`;
    case 'reload':
      return 'Reload';
    case 'back':
      return 'Go back';
    case 'scroll':
      if (step.by !== undefined) return `Scroll ${subject} by ${step.by} px`;
      return step.target ? `Scroll to ${subject}` : 'Scroll down';
    case 'snapshot':
      return `Read ${subject}`;
    case 'screenshot':
      return `Take a screenshot of ${step.full_page ? 'the whole page' : subject}`;
    case 'match_screenshot':
      return `Expect ${step.full_page ? 'the whole page' : subject} to look like ${quote(step.name)}${describeLeeway(step)}`;
    case 'audit':
      return `Audit ${subject}${step.widths ? ` at ${step.widths.join(', ')} px` : ''}${step.ignore?.length ? `, ignoring ${step.ignore.join(', ')}` : ''}`;
    case 'console':
      return 'Read the console';
    case 'network':
      return 'Read the network log';
    case 'evaluate':
      return `Evaluate ${step.script}`;
    default:
      return `${VERBS[step.action]} ${subject}`;
  }
}
