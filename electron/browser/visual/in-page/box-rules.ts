import type { Geometry } from './geometry';
import type { LayoutFault } from './text-rules';

/** What makes the page scroll sideways: the outermost elements that stick out of it. */
export function horizontalOverflow(page: Geometry): LayoutFault[] {
  const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
  const isLocked = [...document.querySelectorAll('html,body')].some((one) =>
    /hidden|clip/.test(getComputedStyle(one).overflowX),
  );
  if (isLocked || scrollWidth <= clientWidth + 1) return [];
  const outside = [
    ...page.elements.map((element) => ({ element, edges: element.getBoundingClientRect() })),
    ...page.texts.flatMap(({ element, lines }) => lines.map((edges) => ({ element, edges }))),
  ].filter(({ element, edges }) => {
    const { left, right } = page.visiblePart(element, edges);
    const sticksOut = right + scrollX > clientWidth + 1 || (document.dir === 'rtl' && left + scrollX < -1);
    return sticksOut && !page.lineage(element).some((one) => getComputedStyle(one).position === 'fixed');
  });
  const culprits = new Set(outside.map(({ element }) => element));
  const message = `It makes the page ${scrollWidth - clientWidth} px wider than the window.`;
  return [...culprits]
    .filter((element) => !page.lineage(element).some((one) => one !== element && culprits.has(one)))
    .map((element) => ({ rule: 'horizontal-overflow', element, message }));
}

export function brokenImages(page: Geometry): LayoutFault[] {
  return page.elements
    .filter((element) => element instanceof HTMLImageElement)
    .filter((image) => image.currentSrc && image.complete && image.naturalWidth === 0 && page.isShown(image))
    .map((element) => ({
      rule: 'broken-image',
      element,
      message: `The image ${element.getAttribute('src')?.slice(0, 200) ?? element.currentSrc} did not load.`,
    }));
}

/** Controls that a click cannot reach, however the page is scrolled. This scrolls, so it comes last. */
export function coveredControls(page: Geometry): LayoutFault[] {
  const MAX_CONTROLS = 400;
  const CONTROLS = 'a[href],button,input,select,textarea,summary,[role=button],[role=link],[role=tab]';
  const POPUPS = 'dialog,[popover],[aria-modal],[role$=dialog],[role=menu],[role=listbox],[role=tooltip]';
  const BACKDROP_SHARE = 0.9;

  function coverOf(control: Element): Element | undefined {
    const [firstLine] = control.getClientRects();
    const part = firstLine && page.visiblePart(control, firstLine);
    if (!part || !page.exceeds(part, 2)) return undefined;
    const scope = control.getRootNode() as Document | ShadowRoot;
    const hit = scope.elementFromPoint((part.left + part.right) / 2, (part.top + part.bottom) / 2);
    if (!hit || page.lineage(hit).includes(control) || page.lineage(control).includes(hit)) return undefined;
    return hit.closest('label')?.control === control ? undefined : hit;
  }

  /** A modal or a menu is meant to cover the page. A layer that shows nothing has been left there by mistake. */
  function isOnPurpose(cover: Element, control: Element): boolean {
    const shared = page.lineage(control);
    const layers = page.lineage(cover).filter((one) => !shared.includes(one));
    if (!page.isShown(cover)) return cover.matches('input,select');
    return layers.some((layer) => {
      const { width, height } = layer.getBoundingClientRect();
      const fillsWindow = width * height >= innerWidth * innerHeight * BACKDROP_SHARE;
      const showsSomething = page.hasBackground(layer) || (layer as HTMLElement).innerText?.trim();
      return layer.matches(POPUPS) || (fillsWindow && showsSomething);
    });
  }

  function faultOf(control: Element): LayoutFault[] {
    let cover: Element | undefined;
    for (const block of ['center', 'start', 'end'] as const) {
      control.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
      cover = coverOf(control);
      if (!cover || isOnPurpose(cover, control)) return [];
    }
    const name = `${cover?.localName}${cover?.id ? `#${cover.id}` : cover?.classList[0] ? `.${cover.classList[0]}` : ''}`;
    return [{ rule: 'covered-control', element: control, message: `A click on it lands on ${name}.` }];
  }

  const isUsable = (one: Element): boolean =>
    one.matches(CONTROLS) &&
    !one.closest(':disabled,[inert],[aria-hidden=true]') &&
    getComputedStyle(one).pointerEvents !== 'none' &&
    page.isShown(one) &&
    // Scrolling would bring out what the page has put away, such as a carousel's other slides.
    page
      .clippers(one)
      .every(
        (box) =>
          /auto|scroll/.test(getComputedStyle(box).overflow) ||
          page.exceeds(page.overlap(one.getBoundingClientRect(), box.getBoundingClientRect()), 2),
      );
  return page.elements.filter(isUsable).slice(0, MAX_CONTROLS).flatMap(faultOf);
}
