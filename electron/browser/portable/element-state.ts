export interface ElementState {
  text: string;
  focused: boolean;
  attribute: Record<string, string | null>;
  style: Record<string, string>;
}

/** Reads an element as Playwright's assertions do. */
export function readElementState(
  element: Element,
  names: { attribute: string[]; style: string[] },
): ElementState {
  function textOf(node: Node): string {
    if (node instanceof Text) return node.data;
    if (/^(SCRIPT|STYLE|NOSCRIPT|HEAD)$/.test(node.nodeName)) return '';
    if (node instanceof HTMLInputElement && /^(submit|button|reset)$/.test(node.type)) return node.value;
    const shadow = node instanceof Element && node.shadowRoot ? textOf(node.shadowRoot) : '';
    return [...node.childNodes].map(textOf).join('') + shadow;
  }
  const style = getComputedStyle(element);
  return {
    text: textOf(element),
    focused: (element.getRootNode() as Document | ShadowRoot).activeElement === element,
    attribute: Object.fromEntries(names.attribute.map((name) => [name, element.getAttribute(name)])),
    style: Object.fromEntries(names.style.map((name) => [name, style.getPropertyValue(name)])),
  };
}

export function isInViewport(element: Element): Promise<boolean> {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      resolve((entry?.intersectionRatio ?? 0) > 0);
    });
    observer.observe(element);
  });
}

/** Scrolls the nearest box around `element` that can scroll, as a mouse wheel over it would. */
export function scrollAround(element: Element, byPx: number): void {
  const by = { top: byPx, behavior: 'instant' } as const;
  for (let box: Element | null = element; box; box = box.parentElement) {
    if (!/auto|scroll/.test(getComputedStyle(box).overflowY)) continue;
    const before = box.scrollTop;
    box.scrollBy(by);
    if (box.scrollTop !== before) return;
  }
  window.scrollBy(by);
}
