/** The element that must be hovered over for `element` to show, as a row must for its Delete button. */
export function hoverOwnerOf(element: Element): Element | undefined {
  function ownerBy(selector: string): Element[] {
    const [, hovered] = /^(.+):hover\S*[\s>]/.exec(selector.trim()) ?? [];
    const owner =
      hovered && CSS.supports(`selector(${selector})`) && element.closest(selector)?.closest(hovered);
    return owner ? [owner] : [];
  }

  function ownersBy(rule: CSSRule): Element[] {
    if (!(rule instanceof CSSStyleRule))
      return rule instanceof CSSGroupingRule ? [...rule.cssRules].flatMap(ownersBy) : [];
    const { display, visibility, pointerEvents } = rule.style;
    return display || visibility || pointerEvents ? rule.selectorText.split(',').flatMap(ownerBy) : [];
  }

  return [...document.styleSheets].flatMap((sheet) => {
    try {
      return [...sheet.cssRules].flatMap(ownersBy);
    } catch {
      // A style sheet from another origin cannot be read.
      return [];
    }
  })[0];
}
