export interface Edges {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** One run of text, with a box for each of its lines. */
export interface TextRun {
  element: Element;
  text: string;
  lines: Edges[];
}

/** Measures a page as it is drawn. It runs in the page, so it can use nothing from outside itself. */
export class Geometry {
  readonly elements: Element[] = [];
  readonly texts: TextRun[] = [];

  constructor(root: Element) {
    this.#collect(root);
  }

  /** The element and those that it is drawn inside, nearest first, through slots and shadow roots. */
  lineage(element: Element): Element[] {
    const parent = element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot)?.host;
    return parent ? [element, ...this.lineage(parent)] : [element];
  }

  /** The boxes that can cut the element off. A positioned element escapes those that do not contain it. */
  clippers(element: Element): Element[] {
    const found: Element[] = [];
    let position = 'static';
    for (const box of this.lineage(element)) {
      const style = getComputedStyle(box);
      const holdsFixed = style.transform !== 'none' || style.contain !== 'none';
      if (position === 'fixed' && !holdsFixed) continue;
      if (position === 'absolute' && !holdsFixed && style.position === 'static') continue;
      const hasBox = !/^(inline|contents)$/.test(style.display) && !box.matches('html,body');
      if (hasBox && style.overflow !== 'visible') found.push(box);
      position = style.position;
    }
    return found;
  }

  overlap(a: Edges, b: Edges): Edges {
    return {
      left: Math.max(a.left, b.left),
      top: Math.max(a.top, b.top),
      right: Math.min(a.right, b.right),
      bottom: Math.min(a.bottom, b.bottom),
    };
  }

  exceeds({ left, top, right, bottom }: Edges, px: number): boolean {
    return right - left > px && bottom - top > px;
  }

  /** What is left of `edges`, which belong to `element`, inside the boxes around it. */
  visiblePart(element: Element, edges: Edges): Edges {
    return this.clippers(element).reduce(
      (part, box) => this.overlap(part, box.getBoundingClientRect()),
      edges,
    );
  }

  hasBackground(element: Element): boolean {
    const { backgroundColor, backgroundImage, backdropFilter } = getComputedStyle(element);
    return !this.#isClear(backgroundColor) || backgroundImage !== 'none' || backdropFilter !== 'none';
  }

  /** False too for what is kept for screen readers alone: a box of one pixel, clipped away, or far off the page. */
  isShown(element: Element): boolean {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const box = element.getBoundingClientRect();
    if (box.right + scrollX <= 0 || box.bottom + scrollY <= 0) return false;
    return !this.lineage(element).some((one) => {
      const { clip, clipPath, overflow } = getComputedStyle(one);
      const isSpeck = overflow !== 'visible' && !this.exceeds(one.getBoundingClientRect(), 2);
      return clip !== 'auto' || /^inset\((50|100)%/.test(clipPath) || (isSpeck && !one.matches('html,body'));
    });
  }

  #isClear(color: string): boolean {
    return /^rgba\(.*, 0\)$|\/ 0\)$/.test(color);
  }

  #collect(element: Element): void {
    if (element.matches('svg *,textarea *,select *') || getComputedStyle(element).display === 'none') return;
    this.elements.push(element);
    for (const node of [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])]) {
      if (node instanceof Element) this.#collect(node);
      else if (node instanceof Text && node.data.trim()) this.#collectText(element, node);
    }
  }

  #collectText(element: Element, node: Text): void {
    if (element.matches('svg,textarea') || this.#isClear(getComputedStyle(element).color)) return;
    const range = new Range();
    range.selectNodeContents(node);
    // A line's box has room above and below its letters, which tight layouts rightly use.
    const lines = [...range.getClientRects()]
      .map(({ left, right, top, bottom, height }) => ({
        left,
        right,
        top: top + height / 4,
        bottom: bottom - height / 4,
      }))
      .filter((line) => this.exceeds(line, 1));
    if (lines.length > 0 && this.isShown(element))
      this.texts.push({ element, lines, text: node.data.replaceAll(/\s+/g, ' ').trim().slice(0, 40) });
  }
}
