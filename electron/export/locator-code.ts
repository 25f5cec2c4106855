// A target, as Playwright code.
import { isHasTextExact, type Target } from '#shared/steps';
import { call, fields, filled, options } from './literals';

function finder({ role, name, label, placeholder, text, test_id, css = '', exact }: Target): string {
  const how = options({ exact });
  if (role !== undefined) return call('getByRole', filled(role), options(fields({ name, exact })));
  if (label !== undefined) return call('getByLabel', filled(label), how);
  if (placeholder !== undefined) return call('getByPlaceholder', filled(placeholder), how);
  if (text !== undefined) return call('getByText', filled(text), how);
  return test_id === undefined ? call('locator', filled(css)) : call('getByTestId', filled(test_id));
}

export function locator(target: Target, outer: string): string {
  const { frame, within, has_text, nth } = target;
  const inFrame = frame === undefined ? outer : call(`${outer}.frameLocator`, filled(frame));
  const hasText =
    has_text !== undefined &&
    (isHasTextExact(target) ? call('wholeText', filled(has_text)) : filled(has_text));
  return [
    within ? locator(within, inFrame) : inFrame,
    finder(target),
    hasText && call('filter', options({ hasText })),
    nth !== undefined && ({ 0: 'first()', [-1]: 'last()' }[nth] ?? `nth(${nth})`),
  ]
    .filter(Boolean)
    .join('.');
}
