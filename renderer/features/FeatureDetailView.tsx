import {
  ArrowDown,
  ArrowDownToLine,
  ArrowLeft,
  ArrowUp,
  ArrowUpToLine,
  Ellipsis,
  Pencil,
  Play,
  RotateCcw,
  Trash2,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { FeatureRow } from '#shared/features';
import { invoke, useQuery } from '../state/bridge';
import {
  Badge,
  Button,
  Confirmation,
  IconButton,
  Menu,
  MenuItem,
  MenuSeparator,
  Notice,
  Spacer,
  Toolbar,
  VisibleText,
} from '../ui';
import { FeatureDialog } from './FeatureDialog';
import { FeatureEvidence } from './FeatureEvidence';
import { RewordingQuestion } from './RewordingQuestion';
import { shownStatusOf, STATUSES } from './status';
import type { Replays } from './use-replay';
import styles from './Features.module.css';

interface FeatureDetailViewProps {
  project: string;
  row: FeatureRow;
  total: number;
  version: number;
  isReplaying: boolean;
  /** With no key, goes back to the list. */
  onOpen: (key?: string) => void;
  onReplay: Replays['start'];
}

const takeFocus = (element: HTMLElement | null) => element?.focus();

export function FeatureDetailView(props: FeatureDetailViewProps): ReactNode {
  const { project, row, total, version, isReplaying, onOpen, onReplay } = props;
  const { key, number } = row;
  const status = shownStatusOf(row);
  const { data: detail, error } = useQuery('features.detail', { project, key }, version);
  const [dialog, setDialog] = useState<'edit' | 'reopen' | 'remove'>();
  const close = () => setDialog(undefined);
  const hasSteps = detail?.check?.steps !== undefined;
  const checkGoes = detail?.checkPath ? ', and its check is deleted' : '';
  const moves = [
    { label: 'Move to the top', icon: ArrowUpToLine, to: 1 },
    { label: 'Move up', icon: ArrowUp, to: Math.max(1, number - 1) },
    { label: 'Move down', icon: ArrowDown, to: Math.min(total, number + 1) },
    { label: 'Move to the end', icon: ArrowDownToLine, to: total },
  ];

  return (
    <div className={styles.detail}>
      <Toolbar>
        <IconButton size="sm" icon={ArrowLeft} label="Back to the list" onClick={() => onOpen()} />
        <span className="muted">
          {number} of {total}
        </span>
        <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
        <Spacer />
        {detail?.checkPath && (
          <Button size="sm" icon={Play} disabled={isReplaying} onClick={() => onReplay(key, hasSteps)}>
            {hasSteps ? 'Replay while I watch' : 'Run the check'}
          </Button>
        )}
        <IconButton size="sm" icon={Pencil} label="Edit" onClick={() => setDialog('edit')} />
        <Menu align="end" trigger={<IconButton size="sm" icon={Ellipsis} label="More" />}>
          {moves.map(({ label, icon, to }) => (
            <MenuItem
              key={label}
              icon={icon}
              disabled={to === number}
              onSelect={() => void invoke('features.move', { project, key, to: to - 1 })}
            >
              {label}
            </MenuItem>
          ))}
          <MenuSeparator />
          {(detail?.checkPath || detail?.feature.passes) && (
            <MenuItem icon={RotateCcw} onSelect={() => setDialog('reopen')}>
              Mark as failing…
            </MenuItem>
          )}
          <MenuItem danger icon={Trash2} onSelect={() => setDialog('remove')}>
            Remove…
          </MenuItem>
        </Menu>
      </Toolbar>
      <article ref={takeFocus} className={styles.article} tabIndex={-1} aria-label={row.description}>
        <h2>
          <VisibleText text={row.description} />
        </h2>
        {error && <Notice tone="danger">{error}</Notice>}
        {detail?.rewording && (
          <RewordingQuestion
            rewording={detail.rewording}
            feature={detail.feature}
            onKeep={() => void invoke('features.acceptWording', { project, key })}
            onReopen={() => setDialog('reopen')}
          />
        )}
        {detail && <FeatureEvidence project={project} featureKey={key} detail={detail} />}
      </article>
      {dialog === 'edit' && detail && (
        <FeatureDialog
          project={project}
          existing={{ key, feature: detail.feature }}
          onClose={close}
          onSaved={onOpen}
        />
      )}
      {dialog === 'reopen' && (
        <Confirmation
          title="Mark this feature as failing?"
          description={`The agent will have to prove “${row.description}” anew${checkGoes}. Edit its steps to say what is wrong.`}
          action="Mark as failing"
          onAgree={() => invoke('features.reopen', { project, key })}
          onClose={close}
        />
      )}
      {dialog === 'remove' && (
        <Confirmation
          title="Remove this feature?"
          description={`“${row.description}” leaves the list${checkGoes}.`}
          action="Remove"
          isDanger
          onAgree={() => invoke('features.remove', { project, key })}
          onClose={close}
        />
      )}
    </div>
  );
}
