// Everything in this folder is sent to the page as source text, so each export refers to nothing outside itself.

export const KEPT_REF_ENGINE = 'kept-ref';

interface SelectorEngine {
  queryAll(root: ParentNode, selector: string): Element[];
}

/**
 * Playwright forgets a ref when its element is renamed, or left out of the latest snapshot.
 * `kept-ref=keep` notes the refs that it has given so far, and `kept-ref=e5` finds one again.
 */
export function keptRefEngine(): SelectorEngine {
  const kept = new Map<string, WeakRef<Element>>();

  function keep(root: ParentNode): void {
    for (const element of root.querySelectorAll<Element & { _ariaRef?: { ref: string } }>('*')) {
      const ref = element._ariaRef?.ref;
      if (ref && !kept.has(ref)) kept.set(ref, new WeakRef(element));
      if (element.shadowRoot) keep(element.shadowRoot);
    }
  }

  return {
    queryAll(root, selector) {
      if (selector === 'keep') keep(root);
      const element = kept.get(selector)?.deref();
      return element?.isConnected ? [element] : [];
    },
  };
}
