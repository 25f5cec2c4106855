/** A part of a page: a selector relative to the root, or words about what is left out. */
export type Piece = { selector: string } | { omitted: string };

/**
 * Undefined for an element small enough to read whole. A snapshot of a huge one blocks the page for
 * many seconds, so this names a few small parts of it in its place.
 */
export function outlineIfHuge(root: Element): Piece[] | undefined {
  const MAX_WHOLE_ELEMENTS = 5000;
  const MAX_PIECE_ELEMENTS = 600;
  const MAX_PIECES = 40;
  const [HEAD, TAIL] = [12, 3];
  const sizeOf = (element: Element): number => element.getElementsByTagName('*').length;
  if (sizeOf(root) <= MAX_WHOLE_ELEMENTS) return undefined;

  const pieces: Piece[] = [];
  function visit(element: Element, selector: string): void {
    if (sizeOf(element) <= MAX_PIECE_ELEMENTS) return void pieces.push({ selector });
    const children = [...element.children];
    for (const [index, child] of children.entries()) {
      const hidden = children.length - HEAD - TAIL;
      if (index === HEAD && hidden > 0) pieces.push({ omitted: `${hidden} more <${child.localName}>` });
      const isShown = index < HEAD || index >= children.length - TAIL;
      if (!isShown || /^(script|style|template)$/.test(child.localName) || pieces.length > MAX_PIECES)
        continue;
      visit(child, `${selector}/*[${index + 1}]`);
    }
  }
  visit(root, 'xpath=.');
  if (pieces.length > MAX_PIECES) pieces.push({ omitted: 'the rest of the page' });
  return pieces;
}
