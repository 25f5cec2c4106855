import { useEffect, useState } from 'react';
import type { CommandOutput } from '#shared/ipc/index';
import { invoke, usePush } from './bridge';

/** Each is both a command and a push that carries the command's new answer. */
type Followed = 'browser.state' | 'browser.logs' | 'recorder.state' | 'qa.state' | 'run.state';

/** A part of a project's state, kept current. Undefined for the moment before the first answer. */
export function useFollowed<Name extends Followed>(
  name: Name,
  project: string,
): CommandOutput<Name> | undefined {
  const [value, setValue] = useState<unknown>();
  usePush(name, (push) => push.project === project && setValue(push.value));
  useEffect(() => {
    void invoke<Followed>(name, { project }).then(setValue);
  }, [name, project]);
  return value as CommandOutput<Name> | undefined;
}
