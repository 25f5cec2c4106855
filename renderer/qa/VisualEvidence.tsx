import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { isPassing } from '#shared/features';
import type { FeatureDetail } from '#shared/ipc/features';
import { useFeatureVersion } from '../features/use-features';
import { useQuery } from '../state/bridge';
import { focusMessageBox, updateDraft } from '../state/drafts';
import { showSession } from '../state/sessions';
import { Button, CodeBlock, Fold, Notice, VisibleText } from '../ui';
import { AuditFaults } from './AuditFaults';
import { PictureReview } from './PictureReview';

interface VisualEvidenceProps {
  project: string;
  featureKey: string;
  detail: FeatureDetail;
}

/** A feature's screenshots that wait for the user, its audit's faults, and the report that it was filed with. */
export function VisualEvidence({ project, featureKey: key, detail }: VisualEvidenceProps): ReactNode {
  const { data: pictures = [], error } = useQuery(
    'baselines.of',
    { project, key },
    useFeatureVersion(project),
  );
  const { latest, report, status, number, feature } = detail;

  function askAgent(): void {
    const request = `Fix feature ${number}: ${feature.description}\nThe feature list has my report on it.`;
    showSession(project, undefined);
    updateDraft(project, ({ text }) => ({ text: [text, request].filter(Boolean).join('\n\n') }));
    focusMessageBox();
  }

  return (
    <>
      {error && <Notice tone="danger">{error}</Notice>}
      {pictures.map((picture) => (
        <PictureReview key={picture.after} project={project} featureKey={key} picture={picture} />
      ))}
      {report && !isPassing(status) && (
        <Notice
          title={report.by === 'user' ? 'You recorded this fault' : 'The tester found this fault'}
          actions={
            <Button size="sm" icon={Wrench} onClick={askAgent}>
              Ask the agent to fix it
            </Button>
          }
        >
          <VisibleText text={report.note ?? 'It stays open until your steps pass.'} />
        </Notice>
      )}
      {report && (
        <Fold summary="Errors, failed requests and server output when it was filed">
          <CodeBlock code={report.text} maxHeightPx={200} />
        </Fold>
      )}
      {latest && <AuditFaults verdict={latest} />}
    </>
  );
}
