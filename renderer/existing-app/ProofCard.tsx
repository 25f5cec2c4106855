import { BadgeCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ShownProof } from '#shared/existing-app';
import { USER_CHECKOUT } from '#shared/ipc/checkouts';
import type { Frame } from '#shared/steps';
import { showFeature } from '../features/open-feature';
import { useFeatureVersion } from '../features/use-features';
import { useAttempt } from '../state/attempt';
import { invoke, useQuery } from '../state/bridge';
import { useShownCheckout } from '../state/checkouts';
import { useActiveSession } from '../state/sessions';
import { Button, Filmstrip, Notice, VisibleText } from '../ui';
import styles from './ExistingApp.module.css';

interface ProofCardProps {
  project: string;
  proof: ShownProof;
  frames?: Frame[];
}

/** A check that Relevo replayed in a conversation, which the user can make a feature of. */
export function ProofCard({ project, proof: { id, description }, frames = [] }: ProofCardProps): ReactNode {
  const [checkout, session] = [useShownCheckout(project).id, useActiveSession(project)];
  const { data: key, reload } = useQuery(
    'proof.keptAs',
    { project, checkout, description },
    useFeatureVersion(project),
  );
  const { error, isBusy, attempt } = useAttempt();
  return (
    <article className={styles.proof} aria-label={`Proof: ${description}`}>
      <header>
        <BadgeCheck />
        <p>
          <VisibleText text={description} />
        </p>
      </header>
      <Filmstrip frames={frames} firstNumber={0} />
      <footer>
        <p>{key ? 'It is in the feature list.' : 'Replayed by Relevo. Not saved in the project.'}</p>
        {key ? (
          checkout === USER_CHECKOUT && (
            <Button size="sm" onClick={() => showFeature(project, key)}>
              Show the feature
            </Button>
          )
        ) : (
          <Button
            size="sm"
            variant="primary"
            busy={isBusy}
            onClick={() => attempt(() => invoke('proof.keep', { project, session, id }).then(reload))}
          >
            Keep as a feature
          </Button>
        )}
      </footer>
      {error && <Notice tone="danger">{error}</Notice>}
    </article>
  );
}
