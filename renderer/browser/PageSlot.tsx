import { Globe, Unplug } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode, type RefObject } from 'react';
import type { Box } from '#shared/browser';
import { USER_CHECKOUT } from '#shared/ipc/checkouts';
import { invoke } from '../state/bridge';
import { useCheckouts } from '../state/checkouts';
import { useOverlayOpen } from '../state/overlays';
import { Button, EmptyState } from '../ui';
import { DialogCard } from './DialogCard';
import type { BrowserView } from './view';
import styles from './Browser.module.css';

/** Undefined while the element is hidden. */
function useBox(element: RefObject<HTMLElement | null>): Box | undefined {
  const [box, setBox] = useState<Box>();
  useEffect(() => {
    const observed = element.current;
    if (!observed) return;
    const observer = new ResizeObserver(() => {
      const { left, top, right, bottom } = observed.getBoundingClientRect();
      const [x, y] = [Math.ceil(left), Math.ceil(top)];
      const [width, height] = [Math.floor(right) - x, Math.floor(bottom) - y];
      setBox(width > 0 && height > 0 ? { x, y, width, height } : undefined);
    });
    observer.observe(observed);
    // A change of zoom may move the element and leave its size.
    observer.observe(document.body);
    return () => observer.disconnect();
  }, [element]);
  return box;
}

/** A picture of the page while `isWanted`, taken again for each new `moment`. Undefined until the first is there. */
function useStill(
  { project, checkout }: BrowserView,
  isWanted: boolean,
  moment: string,
): { url?: string } | undefined {
  const [still, setStill] = useState<{ url?: string }>();
  if (!isWanted && still) setStill(undefined);
  useEffect(() => {
    if (!isWanted) return;
    let isCurrent = true;
    void invoke('browser.still', { project, checkout }).then((url) => {
      // A late picture still does for the first, or a busy agent would keep the page over the menu.
      setStill((former) => (isCurrent || !former ? { url } : former));
    });
    return () => {
      isCurrent = false;
    };
  }, [project, checkout, isWanted, moment]);
  return still;
}

/** The place of the native view. That covers all that the window draws, so it gives way to a picture of itself. */
export function PageSlot(view: BrowserView): ReactNode {
  const { project, checkout, state, tab } = view;
  const slot = useRef<HTMLDivElement>(null);
  const box = useBox(slot);
  const hasPage = tab !== undefined && !tab.isBlank && !tab.fault;
  const mustGiveWay = useOverlayOpen() || state.dialog !== undefined;
  const moment = JSON.stringify([tab, state.caption, state.dialog?.id]);
  const still = useStill(view, mustGiveWay && hasPage && box !== undefined, moment);
  const covered = still !== undefined || !hasPage;

  useEffect(() => {
    void invoke('browser.place', { project, checkout, pane: box && { box, covered } });
  }, [project, checkout, box, covered]);
  useEffect(() => () => void invoke('browser.place', { project, checkout }), [project, checkout]);

  return (
    <>
      {!covered && (
        <button
          type="button"
          className={styles.enter}
          onClick={() => void invoke('browser.focus', { project, checkout })}
        >
          Move the keyboard into the page
        </button>
      )}
      <div ref={slot} className={styles.slot} data-native-view={hasPage || undefined}>
        {still?.url && <img className={styles.still} src={still.url} alt="The page" />}
        {!hasPage && !state.dialog && <NoPage {...view} />}
        {state.dialog && <DialogCard key={state.dialog.id} {...view} dialog={state.dialog} />}
      </div>
    </>
  );
}

function NoPage({ project, checkout, tab }: BrowserView): ReactNode {
  const { appUrl, isBusy } = useCheckouts(project).find(({ id }) => id === checkout) ?? {};
  if (tab?.fault) {
    const reload = () => void invoke('browser.go', { project, checkout, where: 'reload' });
    return (
      <EmptyState icon={Unplug} title="No page to show" action={<Button onClick={reload}>Try again</Button>}>
        {tab.fault}
      </EmptyState>
    );
  }
  // Opening a page takes it over, which would hold up an agent at work.
  if (appUrl && !isBusy && !tab?.loading) {
    const open = () => void invoke('browser.open', { project, checkout, address: appUrl });
    return (
      <EmptyState
        icon={Globe}
        title="The app is running"
        action={<Button onClick={open}>Open the app</Button>}
      >
        {appUrl}
      </EmptyState>
    );
  }
  const hint =
    checkout === USER_CHECKOUT
      ? 'Ask the agent to start your app, type its address above, or click it in a terminal.'
      : 'This worktree’s app shows here when the agent opens it. To look now, click its address in the terminal below.';
  return (
    <EmptyState icon={Globe} title={tab?.loading ? 'Opening the page…' : 'No page is open'}>
      {!tab?.loading && hint}
    </EmptyState>
  );
}
