import { useCallback, useLayoutEffect, useRef, useState, type RefObject } from 'react';

const NEAR_END_PX = 8;

interface Follow {
  isFollowing: boolean;
  follow: () => void;
  release: () => void;
}

/** Keeps a scroller at its end as its one child grows, until the user scrolls up or unfolds something. */
export function useFollow(scroller: RefObject<HTMLElement | null>): Follow {
  const [isFollowing, setShown] = useState(true);
  const following = useRef(true);
  const setFollowing = useCallback((value: boolean) => {
    following.current = value;
    setShown(value);
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    let last = { top: 0, height: 0 };
    const update = (wasResized: boolean) => {
      if (wasResized && following.current) element.scrollTo({ top: element.scrollHeight });
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      // The list also moves itself as it measures rows, but then its height changes too.
      if (height - top - clientHeight < NEAR_END_PX)
        setFollowing(following.current || top >= last.top || wasResized);
      else if (top < last.top && height === last.height) setFollowing(false);
      last = { top, height };
    };
    const observer = new ResizeObserver(() => update(true));
    observer.observe(element);
    observer.observe(element.firstElementChild);
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    element.addEventListener('scroll', () => update(false), options);
    element.addEventListener(
      'wheel',
      ({ deltaY }) => deltaY < 0 && element.scrollTop > 0 && setFollowing(false),
      options,
    );
    element.addEventListener(
      'click',
      ({ target }) => (target as Element).closest('[data-fold]') && setFollowing(false),
      options,
    );
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [scroller, setFollowing]);

  const follow = useCallback(() => {
    setFollowing(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller, setFollowing]);
  const release = useCallback(() => setFollowing(false), [setFollowing]);
  return { isFollowing, follow, release };
}
