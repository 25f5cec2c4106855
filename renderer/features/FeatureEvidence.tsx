import type { ReactNode } from 'react';
import { describeScore } from '#shared/challenge';
import { describeStep } from '#shared/describe-step';
import { type CheckFailure, labelsOfProof, observationsOf } from '#shared/features';
import type { FeatureDetail } from '#shared/ipc/features';
import { Survivors } from '../challenge/Survivors';
import { sendMessage } from '../composer/submit';
import { VisualEvidence } from '../qa/VisualEvidence';
import { invoke, useQuery } from '../state/bridge';
import {
  Badge,
  Button,
  CodeBlock,
  DiffView,
  Filmstrip,
  Fold,
  formatCost,
  formatCount,
  formatTimeAgo,
  Notice,
  Spinner,
  type Tone,
  VisibleText,
} from '../ui';
import { CulpritNotice } from './CulpritNotice';
import { ParkedQuestion } from './ParkedQuestion';
import styles from './Features.module.css';

const SHORT_COMMIT_LENGTH = 7;

interface EvidenceProps {
  project: string;
  featureKey: string;
  detail: FeatureDetail;
}

export function FeatureEvidence(props: EvidenceProps): ReactNode {
  const { feature, check, checkPath, proof, latest, work, answers, score } = props.detail;
  // A replay of all checks takes pictures only of failures, so the proof's own then stand in.
  const pictured = latest && (latest.failure || latest.frames.length > 0) ? latest : proof?.verdict;
  const output = [...(latest ? observationsOf(latest) : []), !latest?.failure && latest?.output]
    .filter(Boolean)
    .join('\n');
  return (
    <>
      <Labels detail={props.detail} />
      <VisualEvidence {...props} />
      <Troubles {...props} />
      {answers.length > 0 && (
        <Section title="Your answers" aside="Told to each session that works on it">
          {answers.map(({ question, answer }, index) => (
            <div key={index}>
              <p className="muted">{question}</p>
              <p>{answer}</p>
            </div>
          ))}
        </Section>
      )}
      {pictured && pictured.frames.length > 0 && (
        <Section title={pictured === latest ? 'Last replay' : 'When it was proven'}>
          <Filmstrip key={pictured.at} frames={pictured.frames} firstNumber={0} />
        </Section>
      )}
      {feature.steps.length > 0 && String(feature.steps) !== String(check?.steps?.map(describeStep)) && (
        <Section title="Steps">
          <Steps lines={feature.steps} />
        </Section>
      )}
      <Section title={check && !checkPath ? 'Check, not accepted yet' : 'Check'} aside={checkPath}>
        {check?.steps && <Steps lines={check.steps.map(describeStep)} />}
        {check?.command && <CodeBlock code={check.command} language="bash" />}
        {!check && <p className="muted">None yet. Ask the agent to prove this feature, or start a run.</p>}
      </Section>
      {score && (
        <Section title="Planted faults" aside={describeScore(score)}>
          {score.skipped && <p className="muted">{score.skipped}</p>}
          <Survivors project={props.project} score={score} />
        </Section>
      )}
      {output && (
        <Section title="Seen during the last replay">
          <CodeBlock code={output} maxHeightPx={160} />
        </Section>
      )}
      {proof?.approval?.by === 'reviewer' && (
        <Section title="The reviewing model’s judgement">
          <p>{proof.approval.reason}</p>
          {proof.approval.cleared?.map(({ kind, reason }) => (
            <p key={kind}>It cleared a finding of Relevo’s: {reason}</p>
          ))}
        </Section>
      )}
      {proof && proof.fakedIn.length > 0 && (
        <Section title="Faked service">
          <p>
            These files read RELEVO_CHECK, so the replay may have met a stand-in and not the real service:{' '}
            {proof.fakedIn.join(', ')}
          </p>
        </Section>
      )}
      {work && work.files.length > 0 && (
        <Section title="Changes" aside={formatCount(work.files.length, 'file')}>
          <div>
            {work.files.map((path) => (
              <Fold key={path} summary={<code className="truncate">{path}</code>}>
                <FilePatch project={props.project} from={work.from} to={work.to} path={path} />
              </Fold>
            ))}
          </div>
        </Section>
      )}
    </>
  );
}

function Labels({ detail }: { detail: FeatureDetail }): ReactNode {
  const { feature, latest, proof, author, checkPath, costUsd, attempts } = detail;
  const facts = [
    feature.category,
    // Beside a failure it would read as the cause.
    latest?.commit && !latest.failure && `on top of ${latest.commit.slice(0, SHORT_COMMIT_LENGTH)}`,
    costUsd > 0 && formatCost(costUsd),
    attempts > 0 && formatCount(attempts, 'failed attempt'),
  ];
  return (
    <div className={styles.labels}>
      {latest && (
        <Badge tone={latest.failure ? 'danger' : 'success'}>Replayed {formatTimeAgo(latest.at)}</Badge>
      )}
      {checkPath && !latest && <Badge>Not replayed on this machine yet</Badge>}
      {labelsOfProof(proof, author).map(({ text, tone }) => (
        <Badge key={text} tone={tone}>
          {text}
        </Badge>
      ))}
      <span className="muted">{facts.filter(Boolean).join(' · ')}</span>
    </div>
  );
}

function Troubles({ project, featureKey: key, detail }: EvidenceProps): ReactNode {
  const { status, parked, latest, objection, changedScripts } = detail;
  const accept = (
    <Button size="sm" onClick={() => void invoke('features.acceptScripts', { project, key })}>
      Accept the change
    </Button>
  );
  return (
    <>
      {status === 'parked' && (
        <ParkedQuestion project={project} featureKey={key} title="Parked" question={parked} />
      )}
      {detail.unproven && <Unproven project={project} featureKey={key} detail={detail} />}
      {status === 'claimed' && !detail.checkPath && (
        <Notice tone="warning">
          The list marks it as passing, but it has no check, so it does not count.
        </Notice>
      )}
      {latest?.failure && <FailureNotice tone="danger" lead="Failed" failure={latest.failure} />}
      {(status === 'regressed' || detail.caveat === 'parked_regression') && (
        <CulpritNotice key={key} project={project} featureKey={key} brokenBy={detail.brokenBy} />
      )}
      {latest?.flake && <FailureNotice tone="warning" lead="The first try failed" failure={latest.flake} />}
      {objection && (
        <Notice tone="warning" title="The check passed, but was not accepted">
          {objection}
        </Notice>
      )}
      {changedScripts.length > 0 && (
        <>
          <Notice tone="warning" actions={accept}>
            The check runs {changedScripts.map(({ name }) => name).join(', ')}, which has changed since it was
            accepted.
          </Notice>
          {changedScripts.map(({ name, patch }) => (
            <DiffView key={name} patch={patch} path={name} />
          ))}
        </>
      )}
    </>
  );
}

function Unproven({
  project,
  featureKey: key,
  detail: { number, feature, unproven = '' },
}: EvidenceProps): ReactNode {
  const request = `Feature ${number}, "${feature.description}", is only partly proven:\n${unproven}\n\nMake its check prove the whole feature, and lose nothing that it rightly shows now.`;
  const actions = (
    <>
      <Button size="sm" onClick={() => void sendMessage(project, request)}>
        Have the rest proven
      </Button>
      <Button size="sm" onClick={() => void invoke('features.acceptAsProven', { project, key })}>
        Count it as proven
      </Button>
    </>
  );
  return (
    <Notice tone="warning" title="What is unproven" actions={actions}>
      {unproven.split('\n').map((line) => (
        <p key={line}>
          <VisibleText text={line} />
        </p>
      ))}
    </Notice>
  );
}

function FailureNotice({
  tone,
  lead,
  failure,
}: {
  tone: Tone;
  lead: string;
  failure: CheckFailure;
}): ReactNode {
  const { step, flow, message } = failure;
  return (
    <Notice tone={tone} title={`${lead}${flow ? ` in the flow “${flow}”` : ''}${step ? `: ${step}` : ''}`}>
      <CodeBlock code={message} maxHeightPx={120} />
    </Notice>
  );
}

function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <section className={styles.section}>
      <header>
        <h3>{title}</h3>
        {aside && <span className="truncate">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

function Steps({ lines }: { lines: string[] }): ReactNode {
  return (
    <ol className={styles.steps}>
      {lines.map((line, index) => (
        <li key={index}>
          <VisibleText text={line} />
        </li>
      ))}
    </ol>
  );
}

function FilePatch(file: { project: string; from: string; to: string; path: string }): ReactNode {
  const { data, error } = useQuery('features.patch', file);
  if (error) return <Notice tone="danger">{error}</Notice>;
  if (data === undefined) return <Spinner label="Loading the diff" />;
  return data ? (
    <DiffView patch={data} path={file.path} />
  ) : (
    <p className="muted">This diff is too long to show.</p>
  );
}
