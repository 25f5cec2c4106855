import { Hand, MousePointer2, SquareDashedMousePointer, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { type BrowserState, describeSize } from '#shared/browser';
import { invoke } from '../state/bridge';
import { useShownCheckout } from '../state/checkouts';
import { Badge, Button, VisibleText } from '../ui';
import type { BrowserView } from './view';
import styles from './Browser.module.css';

interface Status {
  text: string;
  icon?: LucideIcon;
  tone?: 'accent' | 'warning';
  action?: { label: string; command: 'browser.cancelPick' | 'browser.handBack' | 'browser.takeOver' };
}

function statusOf(state: BrowserState, isAgentBusy: boolean): Status {
  const { picking, replaying, caption, userHasPage, agentWaiting } = state;
  const handBack = { label: 'Hand back', command: 'browser.handBack' } as const;
  const takeOver = { label: 'Take over', command: 'browser.takeOver' } as const;
  if (replaying) return { text: `Replaying a check: ${caption ?? ''}`, icon: MousePointer2, tone: 'accent' };
  if (picking) {
    const action = { label: 'Cancel', command: 'browser.cancelPick' } as const;
    const text = 'Click an element to attach it to your message.';
    return { text, icon: SquareDashedMousePointer, tone: 'accent', action };
  }
  if (agentWaiting)
    return { text: 'The agent is waiting for the page.', icon: Hand, tone: 'warning', action: handBack };
  if (userHasPage && isAgentBusy)
    return { text: 'You have the page. The agent’s steps will wait.', icon: Hand, action: handBack };
  if (caption) return { text: caption, icon: MousePointer2, tone: 'accent', action: takeOver };
  if (userHasPage) return { text: 'The agent will be told what you do here.', icon: Hand };
  return { text: 'You and the agent share this browser.' };
}

/** Always there, so that the page does not move under a click that changes whose turn it is. */
export function StatusBar({ project, checkout, state }: BrowserView): ReactNode {
  const isAgentBusy = useShownCheckout(project).isBusy;
  const { text, icon: Icon, tone, action } = statusOf(state, isAgentBusy);
  return (
    <div className={styles.status} data-tone={tone}>
      {Icon && <Icon />}
      <output className="truncate" aria-label="Browser status">
        <VisibleText text={text} />
      </output>
      {state.colorScheme && !state.replaying && <Badge>{state.colorScheme}</Badge>}
      {state.viewport && <Badge>{describeSize(state.viewport)}</Badge>}
      {action && (
        <Button
          size="sm"
          variant={tone === 'warning' ? 'primary' : 'secondary'}
          onClick={() => void invoke(action.command, { project, checkout })}
        >
          {action.label}
        </Button>
      )}
    </div>
  );
}
