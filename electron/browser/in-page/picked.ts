import type { TargetFinder } from './target-finder';

export interface Picked {
  css: string;
  html: string;
  styles: string;
  /** Missing in the top frame. */
  frameUrl?: string;
}

export function describePicked(node: Node | { element: Element }, finder: TargetFinder): Picked | undefined {
  const KEY_STYLES =
    'display position width height margin padding color background-color font-family font-size font-weight line-height border border-radius gap opacity overflow z-index';
  // A text node or a ::before stands for the element that holds it.
  const element = node instanceof Element ? node : node instanceof Node ? node.parentElement : node.element;
  if (!element) return undefined;
  // React copies what is typed into the attribute. The copy is in a document that loads and runs nothing.
  const copy = document.implementation.createHTMLDocument().importNode(element, true);
  for (const field of [copy, ...copy.querySelectorAll('input')])
    if (field.matches('[type=password][value],[autocomplete*=password][value]'))
      field.setAttribute('value', '');
  const style = getComputedStyle(element);
  const styles = KEY_STYLES.split(' ')
    .map((name) => `${name}: ${style.getPropertyValue(name)}`)
    .filter(
      (line) =>
        !/: (none|auto|normal|static|visible|0px( none.*)?|rgba\(0, 0, 0, 0\))$|^opacity: 1$/.test(line),
    );
  return {
    css: finder.cssPath(element),
    html: copy.outerHTML,
    styles: styles.join('; '),
    frameUrl: window === top ? undefined : location.href,
  };
}
