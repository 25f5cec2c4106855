// Puts the arguments of a console call into words, as DevTools does.

interface Preview {
  subtype?: string;
  description?: string;
  overflow?: boolean;
  properties: { name: string; type: string; subtype?: string; value?: string }[];
  entries?: { key?: Preview; value: Preview }[];
}

interface Argument {
  type: string;
  subtype?: string;
  value?: unknown;
  description?: string;
  preview?: Preview;
}

export const CONSOLE_CALL = 'Runtime.consoleAPICalled';

export interface ConsoleCall {
  type: string;
  args: Argument[];
  executionContextId: number;
  stackTrace?: { callFrames: { url: string; lineNumber: number }[] };
}

const SELF_DESCRIBING = new Set(['error', 'date', 'regexp', 'node']);

function describeProperty({ type, subtype, value = '' }: Preview['properties'][number]): string {
  if (type === 'string') return JSON.stringify(value);
  if (type === 'function') return 'ƒ';
  return type === 'object' && !subtype && value === 'Object' ? '{…}' : value;
}

function describePreview({ subtype, description, overflow, properties, entries }: Preview): string {
  const isList = subtype === 'array' || subtype === 'typedarray';
  const parts =
    entries?.map(({ key, value }) => [key?.description, value.description].filter(Boolean).join(' => ')) ??
    properties.map((each) => (isList ? '' : `${each.name}: `) + describeProperty(each));
  const inside = [...parts, ...(overflow ? ['…'] : [])].join(', ');
  if (isList) return `[${inside}]`;
  return `${description === 'Object' ? '' : `${description} `}{${inside}}`;
}

function describe({ type, subtype = '', value, description, preview }: Argument): string {
  if (preview && !SELF_DESCRIBING.has(subtype)) return describePreview(preview);
  return description ?? (type === 'undefined' ? type : String(value));
}

export function consoleText(args: Argument[]): string {
  const [first, ...rest] = args;
  if (typeof first?.value !== 'string' || rest.length === 0) return args.map(describe).join(' ');
  const filled = first.value.replaceAll(/%[sdifoOc%]/g, (specifier) => {
    if (specifier === '%%') return '%';
    const next = rest.shift();
    if (!next) return specifier;
    return specifier === '%c' ? '' : describe(next);
  });
  return [filled, ...rest.map(describe)].join(' ');
}
