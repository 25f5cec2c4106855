// These run in the page, so each stands alone.

export interface ElementState {
  focused: boolean;
  attribute: Record<string, string | null>;
  style: Record<string, string>;
}

export function readElementState(
  element: Element,
  names: { attribute: string[]; style: string[] },
): ElementState {
  const style = getComputedStyle(element);
  return {
    focused: (element.getRootNode() as Document | ShadowRoot).activeElement === element,
    attribute: Object.fromEntries(names.attribute.map((name) => [name, element.getAttribute(name)])),
    style: Object.fromEntries(names.style.map((name) => [name, style.getPropertyValue(name)])),
  };
}

/** All the text of each element, hidden or not, as Playwright's assertions read it. */
export function readWholeTexts(elements: Element[]): string[] {
  function textOf(node: Node): string {
    if (node instanceof Text) return node.data;
    if (/^(SCRIPT|STYLE|NOSCRIPT|HEAD)$/.test(node.nodeName)) return '';
    if (node instanceof HTMLInputElement && /^(submit|button|reset)$/.test(node.type)) return node.value;
    const shadow = node instanceof Element && node.shadowRoot ? textOf(node.shadowRoot) : '';
    return [...node.childNodes].map(textOf).join('') + shadow;
  }
  return elements.map(textOf);
}

/** The text that a person can see in each element, with `boundary` between its boxes. Null for a hidden element. */
export function readVisibleTexts(elements: Element[], boundary: string): (string | null)[] {
  const parentOf = (node: Element): Element | null =>
    node.assignedSlot ??
    node.parentElement ??
    (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);

  function isDrawn(element: Element): boolean {
    // An option has no box while its list is closed, and the title shows in the tab.
    const box = element.closest('select') ?? element;
    if (box instanceof HTMLTitleElement) return true;
    const parent = parentOf(box);
    if (parent && getComputedStyle(box).display === 'contents') return isDrawn(parent);
    return box.checkVisibility({ opacityProperty: true });
  }

  /** Whether it lies in a box of no size that cuts off its content, as a folded panel does. */
  function isFolded(element: Element, isParentFolded: boolean): boolean {
    const { overflow, position, display } = getComputedStyle(element);
    const clips =
      overflow !== 'visible' &&
      !/^(inline|contents|none)$/.test(display) &&
      !element.matches('html, body, option');
    return (
      (clips && element.clientWidth * element.clientHeight === 0) ||
      (isParentFolded && !/^(absolute|fixed)$/.test(position))
    );
  }

  function liesInFold(element: Element | null): boolean {
    return element !== null && isFolded(element, liesInFold(parentOf(element)));
  }

  function textOf(element: Element, isParentFolded: boolean): string {
    if (!isDrawn(element)) return '';
    const { visibility, display } = getComputedStyle(element);
    const folded = isFolded(element, isParentFolded);
    const showsText = !folded && visibility === 'visible' && !element.matches('details:not([open])');
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const children = assigned.length > 0 ? assigned : [...(element.shadowRoot ?? element).childNodes];
    const isButton = element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type);
    const parts = children.map((child) => {
      if (child instanceof Element) return textOf(child, folded);
      return child instanceof Text && showsText ? child.data : '';
    });
    const text = isButton && showsText ? element.value : parts.join('');
    return /^(inline|contents)$/.test(display) && !element.matches('br') ? text : boundary + text + boundary;
  }

  return elements.map((element) => {
    const isShown = isDrawn(element) && getComputedStyle(element).visibility === 'visible';
    const isInFold = liesInFold(parentOf(element));
    return isShown && !(isInFold && isFolded(element, true)) ? textOf(element, isInFold) : null;
  });
}

/** Undefined unless the element is a field. */
export function readFieldValue(element: Element): string | undefined {
  const field = element.closest('label')?.control ?? element;
  return field.matches('input, textarea, select') ? (field as HTMLInputElement).value : undefined;
}

/** Focuses a field as a click at its end would, unless the keyboard is in it already. */
export function focusAtEnd(element: HTMLElement | SVGElement): void {
  const field = element.closest('label')?.control ?? element;
  if (field.matches(':focus-within')) return;
  field.focus();
  getSelection()?.modify('move', 'forward', 'documentboundary');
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
