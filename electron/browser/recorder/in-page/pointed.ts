import type { Pointed } from '#shared/recording';
import type { Target } from '#shared/steps';
import type { TargetFinder } from '../../in-page/target-finder';

/** The element's state, and the first of its targets that does not rest on its own text. */
export function readPointed(finder: TargetFinder, element: Element): Omit<Pointed, 'target'> {
  const MAX_TEXT_CHARS = 200;
  const text = ((element as HTMLElement).innerText ?? element.textContent).replaceAll(/\s+/g, ' ').trim();
  const content = element.textContent.replaceAll(/\s+/g, ' ');
  const restsOnText = (target: Target): boolean =>
    [target.text, target.name, target.has_text, target.within?.has_text].some(
      (words) => words && content.includes(words),
    );
  const field = element as HTMLInputElement;
  const isToggle = element.matches('input:is([type=checkbox],[type=radio])');
  const isField = element.matches('textarea,select,input:not([type=password],[autocomplete*=password])');
  return {
    place: finder.find(element).find((target) => !restsOnText(target)) ?? {},
    text: text.slice(0, MAX_TEXT_CHARS),
    value: isField && !isToggle ? field.value : undefined,
    checked: isToggle ? field.checked : undefined,
    enabled: 'disabled' in element ? !element.matches(':disabled') : undefined,
  };
}
