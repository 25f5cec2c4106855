import { Compass } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useState } from 'react';
import type { AppCommands } from '#shared/existing-app';
import { useFeatureVersion } from '../features/use-features';
import { useProjectInfo } from '../state/app';
import { useAttempt } from '../state/attempt';
import { invoke, useQuery } from '../state/bridge';
import { showToast } from '../state/toasts';
import { Button, Notice } from '../ui';
import { CommandFields } from './CommandFields';
import { openAppDialog } from './dialogs';
import styles from './ExistingApp.module.css';

/** Shown once, in a trusted folder, when Relevo has found how its app starts or is tested. */
export function CommandsOffer({ project }: { project: string }): ReactNode {
  const isTrusted = useProjectInfo(project)?.trusted;
  const { data: commands } = useQuery('setup.commands', { project }, useFeatureVersion(project));
  if (!isTrusted || !commands?.isOffered) return null;
  return <Offer key={JSON.stringify(commands.found)} project={project} found={commands.found} />;
}

function Offer({ project, found }: { project: string; found: AppCommands['found'] }): ReactNode {
  const [values, setValues] = useState({ start: found.start?.command, suite: found.suite?.command });
  const { error, isBusy, attempt } = useAttempt();
  const accept = (then: () => void) =>
    attempt(() => invoke('setup.answer', { project, ...values }).then(then));
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    accept(() => showToast('Saved in .relevo/project.json.', 'success'));
  }
  return (
    <Notice tone="accent" icon={Compass} title="Relevo found how to run this project">
      <form className={styles.offer} aria-label="Commands that Relevo found" onSubmit={submit}>
        <CommandFields
          values={values}
          found={found}
          onChange={(changes) => setValues({ ...values, ...changes })}
        />
        {error && <p role="alert">{error}</p>}
        <div className={styles.buttons}>
          <Button size="sm" variant="primary" type="submit" busy={isBusy}>
            {found.start && found.suite ? 'Use these' : 'Use this'}
          </Button>
          <Button size="sm" onClick={() => accept(() => openAppDialog('cover'))}>
            Use and cover this app…
          </Button>
          <Button
            size="sm"
            variant="ghost"
            onClick={() => attempt(() => invoke('setup.answer', { project }))}
          >
            Dismiss
          </Button>
        </div>
      </form>
    </Notice>
  );
}
