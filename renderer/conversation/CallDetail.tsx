import type { ReactNode } from 'react';
import { describeStep } from '#shared/describe-step';
import type { CallItem } from '#shared/session-view/view';
import { CodeBlock, DiffView, Filmstrip, Picture } from '../ui';
import styles from './Rows.module.css';

const OUTPUT_HEIGHT_PX = 260;
/** Their line in the conversation already says all that they were asked. */
const SELF_EXPLAINING = new Set(['read_file', 'list_files', 'process', 'delegate']);

/** What a call was asked to do, and what came of it. */
export function CallDetail({ call }: { call: CallItem }): ReactNode {
  const { result, preview } = call;
  const diff = result?.display?.diff ?? (preview?.kind === 'diff' ? preview : undefined);
  const isAnswerShown = diff !== undefined || (call.name === 'delegate' && call.children.length > 0);
  return (
    <>
      {diff ? (
        <div className={styles.diff}>
          <DiffView path={diff.path} patch={diff.patch} />
        </div>
      ) : (
        <Request call={call} />
      )}
      {result?.display?.frames && !result.display.proof && <Filmstrip frames={result.display.frames} />}
      {result?.pictures?.map((id, index) => (
        <Picture key={index} id={id} label="Screenshot" />
      ))}
      {result?.text && (result.isError || !isAnswerShown) && (
        <CodeBlock code={result.text} maxHeightPx={OUTPUT_HEIGHT_PX} />
      )}
    </>
  );
}

function Request({ call: { name, input, preview, result } }: { call: CallItem }): ReactNode {
  const show = (code: string, language?: string) => (
    <CodeBlock code={code} language={language} maxHeightPx={OUTPUT_HEIGHT_PX} />
  );
  if (result?.display?.frames?.length && !result.display.proof) return null;
  if (preview?.kind === 'steps') return show(preview.steps.map(describeStep).join('\n'));
  if (typeof input.command === 'string') return show(input.command, 'bash');
  if (SELF_EXPLAINING.has(name) && result && !result.isError) return null;
  return show(JSON.stringify(input, null, 2), 'json');
}
