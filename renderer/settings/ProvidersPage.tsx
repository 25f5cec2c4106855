import { Check, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { ANTHROPIC, presetOf } from '#shared/providers';
import { useApp } from '../state/app';
import { invoke } from '../state/bridge';
import { useModels } from '../state/models';
import { Badge, IconButton, Spacer } from '../ui';
import { NewProviderForm, PROTOCOLS } from './NewProviderForm';
import { ANOTHER, useProviderChoice } from './provider-choice';
import { ProviderForm } from './ProviderForm';
import styles from './Settings.module.css';

export function ProvidersPage(): ReactNode {
  const { all, chosen, choose } = useProviderChoice();
  const stored = useApp((app) => app.settings.providers);
  const statuses = useModels((state) => state.providers);
  const isStored = (id: string): boolean => stored.some((each) => each.id === id);
  const isSetUp = (id: string): boolean =>
    statuses.some((each) => each.id === id && each.keySource !== 'none') ||
    (isStored(id) && (presetOf(id)?.isLocal ?? !presetOf(id)));
  return (
    <div className={styles.split}>
      <nav className={styles.side} aria-label="Providers">
        {all.map(({ id, name }) => (
          <button key={id} type="button" aria-current={id === chosen?.id} onClick={() => choose(id)}>
            <span className={`truncate ${styles.grow}`}>{name}</span>
            {isSetUp(id) && <Check aria-label="set up" />}
          </button>
        ))}
        <button type="button" className="muted" aria-current={!chosen} onClick={() => choose(ANOTHER)}>
          <Plus />
          Another server
        </button>
      </nav>
      <div className={styles.page}>
        <div className={styles.row}>
          <h3 className={`truncate ${styles.heading}`}>{chosen?.name ?? 'Another server'}</h3>
          {chosen && <Badge>{PROTOCOLS.find(({ value }) => value === chosen.protocol)?.label}</Badge>}
          <Spacer />
          {chosen && chosen.id !== ANTHROPIC && isStored(chosen.id) && (
            <IconButton
              icon={Trash2}
              size="sm"
              label={`Remove ${chosen.name} and its key`}
              onClick={() => (choose(ANTHROPIC), void invoke('models.removeProvider', { id: chosen.id }))}
            />
          )}
        </div>
        {chosen ? <ProviderForm key={chosen.id} provider={chosen} /> : <NewProviderForm onAdded={choose} />}
      </div>
    </div>
  );
}
