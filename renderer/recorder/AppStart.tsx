import type { ReactNode } from 'react';
import { DATA_WARNING } from '#shared/features';
import type { AppReadiness } from '#shared/recording';
import { CodeBlock, Field, Notice, TextField } from '../ui';

interface AppStartProps {
  readiness: AppReadiness;
  /** Undefined when the project says how it starts. */
  command?: string;
  onCommand: (command: string) => void;
  error?: string;
}

/** What a form has to settle before Relevo starts the app for the user. */
export function AppStart({ readiness, command, onCommand, error }: AppStartProps): ReactNode {
  const isAsFound = readiness.foundIn && command === readiness.suggestedStart;
  const origin = isAsFound ? `Found in ${readiness.foundIn}.` : 'It may use $PORT.';
  return (
    <>
      {command !== undefined && (
        <Field
          label="Command that starts the app"
          hint={`${origin} Once it works, it is saved in .relevo/project.json.`}
        >
          <TextField
            mono
            required
            placeholder="npm run dev"
            value={command}
            onChange={(event) => onCommand(event.target.value)}
          />
        </Field>
      )}
      {readiness.owesWarning && <Notice tone="warning">{DATA_WARNING}</Notice>}
      {error && (
        <Notice tone="danger" title="It could not start">
          <CodeBlock code={error} maxHeightPx={140} />
        </Notice>
      )}
    </>
  );
}
