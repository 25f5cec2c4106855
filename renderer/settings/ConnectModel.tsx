import type { ReactNode } from 'react';
import { presetOf } from '#shared/providers';
import { Field, Select } from '../ui';
import { NewProviderForm } from './NewProviderForm';
import { ANOTHER, useProviderChoice } from './provider-choice';
import { ProviderForm } from './ProviderForm';
import styles from './Settings.module.css';

/** The Providers page in brief, for the welcome screen. */
export function ConnectModel(): ReactNode {
  const { all, chosen, choose } = useProviderChoice();
  const preset = chosen && presetOf(chosen.id);
  const options = all.map(({ id, name }) => ({
    value: id,
    label: presetOf(id)?.isLocal ? `${name} (local, no key)` : name,
  }));
  return (
    <div className={styles.form}>
      <Field inline label="Model provider">
        <Select
          label="Model provider"
          options={[...options, { value: ANOTHER, label: 'Another server…' }]}
          value={chosen?.id ?? ANOTHER}
          onChange={choose}
        />
      </Field>
      {chosen ? (
        <ProviderForm key={chosen.id} provider={chosen} hidesAddress={preset && !preset.isLocal} />
      ) : (
        <NewProviderForm onAdded={choose} />
      )}
    </div>
  );
}
