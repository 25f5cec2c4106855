import { ArrowDown } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import type { ConversationItem } from '#shared/session-view/view';
import { useFoundEvent, type SessionRef } from '../sessions/session-actions';
import { useSessionView } from '../state/session-views';
import { Button } from '../ui';
import { setFold } from './folds';
import { ItemRow } from './ItemRow';
import { LiveTail } from './LiveTail';
import { useFollow } from './use-follow';
import styles from './Conversation.module.css';

const BUFFER_PX = 400;

/** The row that shows an event: its own, that of the call which it answers, or else the nearest before it. */
function indexOfEvent(items: readonly ConversationItem[], seq: number): number {
  const exact = items.findIndex(
    (item) => item.seq === seq || (item.kind === 'call' && item.result?.seq === seq),
  );
  return exact >= 0 ? exact : items.findLastIndex((item) => item.seq < seq);
}

export function Timeline({ project, session }: SessionRef): ReactNode {
  const items = useSessionView(project, session, (view) => view.items);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { isFollowing, follow, release } = useFollow(scroller);

  const lastSent = items.findLast((item) => item.kind === 'message' && item.author === 'user')?.key;
  useEffect(follow, [follow, lastSent]);

  const { found } = useFoundEvent();
  useEffect(() => {
    if (found?.session !== session) return;
    useFoundEvent.setState({ found: undefined });
    const index = indexOfEvent(items, found.seq);
    const item = items[index];
    if (!item) return;
    release();
    setFold(session, item.key, true);
    list.current?.scrollToIndex(index);
  }, [found, session, items, release]);

  return (
    <>
      <div
        ref={scroller}
        className={styles.scroller}
        role="log"
        aria-live="off"
        aria-label="Messages"
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- what scrolls must take the focus
        tabIndex={0}
      >
        <div className={styles.content}>
          <Virtualizer ref={list} data={items} scrollRef={scroller} bufferSize={BUFFER_PX}>
            {(item) => <ItemRow key={item.key} project={project} session={session} item={item} />}
          </Virtualizer>
          <LiveTail project={project} session={session} />
        </div>
      </div>
      {!isFollowing && (
        <Button className={styles.jump} size="sm" icon={ArrowDown} onClick={follow}>
          Jump to latest
        </Button>
      )}
    </>
  );
}
