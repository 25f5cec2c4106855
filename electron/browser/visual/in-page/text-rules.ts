import type { Edges, Geometry, TextRun } from './geometry';

export interface LayoutFault {
  rule: string;
  element: Element;
  message: string;
}

/** Text that shows in part, with no ellipsis, fade, scroll bar or button to say that there is more. */
export function clippedText(page: Geometry): LayoutFault[] {
  const SLACK_PX = 2;
  const MORE = 'button,summary,[role=button],[aria-expanded]';

  function isOnPurpose(element: Element, box: Element, isSideways: boolean): boolean {
    const lineage = page.lineage(element);
    const isMarkedOrSliding = lineage.slice(0, lineage.indexOf(box) + 1).some((one) => {
      const style = getComputedStyle(one);
      const hasEllipsis = isSideways ? style.textOverflow !== 'clip' : style.webkitLineClamp !== 'none';
      const slides = one !== box && (style.transform !== 'none' || style.translate !== 'none');
      return hasEllipsis || slides || style.maskImage !== 'none' || one.getAnimations().length > 0;
    });
    if (isMarkedOrSliding || box.closest('[aria-roledescription=carousel]')) return true;
    const fades = getComputedStyle(box, '::after').backgroundImage.includes('gradient');
    const next = box.nextElementSibling;
    const unfolds =
      getComputedStyle(box).maxHeight !== 'none' && (next?.matches(MORE) || next?.querySelector(MORE));
    return fades || Boolean(!isSideways && unfolds);
  }

  function faultOf({ element, lines, text }: TextRun): LayoutFault[] {
    const scrolls = { x: false, y: false };
    for (const box of page.clippers(element)) {
      const { overflowX, overflowY } = getComputedStyle(box);
      const edges = box.getBoundingClientRect();
      scrolls.x ||= /auto|scroll/.test(overflowX);
      scrolls.y ||= /auto|scroll/.test(overflowY);
      // Text that is wholly out of sight has been put away, as in a closed panel.
      if (!lines.some((line) => page.exceeds(page.overlap(line, edges), 0))) return [];
      const cuts = (from: 'left' | 'top', to: 'right' | 'bottom'): boolean =>
        lines.some((line) => line[from] < edges[from] - SLACK_PX || line[to] > edges[to] + SLACK_PX);
      const isSideways = !scrolls.x && overflowX !== 'visible' && cuts('left', 'right');
      if (!isSideways && !(!scrolls.y && overflowY !== 'visible' && cuts('top', 'bottom'))) continue;
      if (isOnPurpose(element, box, isSideways)) return [];
      return [{ rule: 'clipped-text', element, message: `The text "${text}" is cut off.` }];
    }
    return [];
  }

  return page.texts.flatMap(faultOf);
}

/** Two texts that are drawn through each other, with nothing between them to hide the lower one. */
export function overlappingText(page: Geometry): LayoutFault[] {
  const SLACK_PX = 3;

  /** Whether something of `own`'s, and not of `other`'s, makes it a layer apart or its boxes misleading. */
  function standsApart(own: Element, other: Element, place: Edges): boolean {
    const shared = page.lineage(other);
    return page.lineage(own).some((one) => {
      const { position, transform, rotate, backfaceVisibility } = getComputedStyle(one);
      if (rotate !== 'none' || new DOMMatrix(transform).b !== 0) return true;
      if (shared.includes(one)) return false;
      const isLayer = /fixed|sticky/.test(position) || backfaceVisibility === 'hidden';
      const hides =
        page.hasBackground(one) && page.exceeds(page.overlap(one.getBoundingClientRect(), place), 0);
      return isLayer || one.ariaHidden === 'true' || (hides && position !== 'static');
    });
  }

  const lines = page.texts
    .flatMap((run) => run.lines.map((line) => ({ run, edges: page.visiblePart(run.element, line) })))
    .filter(({ edges }) => page.exceeds(edges, 1))
    .sort((a, b) => a.edges.top - b.edges.top);
  const faults: LayoutFault[] = [];
  for (const [index, { run, edges }] of lines.entries()) {
    for (let next = index + 1, other; (other = lines[next]) && other.edges.top < edges.bottom; next++) {
      const place = page.overlap(edges, other.edges);
      const [a, b] = [run.element, other.run.element];
      if (!page.exceeds(place, SLACK_PX) || a === b || run.text === other.run.text) continue;
      if (standsApart(a, b, place) || standsApart(b, a, place)) continue;
      const message = `The text "${run.text}" overlaps "${other.run.text}".`;
      faults.push({ rule: 'overlapping-text', element: a, message });
    }
  }
  return faults;
}
