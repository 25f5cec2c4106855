import type { ReactNode } from 'react';
import { describeFault, type NamedScore, type PlantedFault } from '#shared/challenge';
import { sendMessage } from '../composer/submit';
import { Badge, Button, OpenInEditor, VisibleText } from '../ui';
import styles from './Challenge.module.css';

function requestFor(fault: PlantedFault, { feature }: NamedScore): string {
  const check = feature
    ? `the check of feature ${feature.number}, "${feature.description}",`
    : 'the check of the feature that uses this code';
  return (
    `Relevo planted a fault at ${fault.file}:${fault.line} in a copy of the app, and no check noticed. ${describeFault(fault)}\nThe line: ${fault.source ?? fault.from}\n\n` +
    `Strengthen ${check} so that it would fail, and keep what it asserts now. If the fault is harmless, say so and change nothing.`
  );
}

/** The faults that no check noticed, each at its line. */
export function Survivors({
  project,
  score,
  onSent,
}: {
  project: string;
  score: NamedScore;
  onSent?: () => void;
}): ReactNode {
  return (
    <ul className={styles.survivors}>
      {score.survivors.map((fault, index) => {
        const place = `${fault.file}:${fault.line}`;
        return (
          <li key={index}>
            <div>
              <code>{place}</code> <Badge tone="warning">Not noticed</Badge>
              <p className="muted truncate" title={describeFault(fault)}>
                <VisibleText text={describeFault(fault).replace(/`(.*)`/, '“$1”')} />
              </p>
            </div>
            <OpenInEditor project={project} path={fault.file} line={fault.line} />
            <Button
              size="sm"
              aria-label={`Strengthen the check for ${place}`}
              onClick={() => void sendMessage(project, requestFor(fault, score)).then(onSent)}
            >
              Strengthen
            </Button>
          </li>
        );
      })}
    </ul>
  );
}
