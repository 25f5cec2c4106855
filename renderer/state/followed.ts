import { useEffect, useState } from 'react';
import type { CommandOutput } from '#shared/ipc/index';
import { invoke, usePush } from './bridge';

/** Each is both a command and a push that carries the command's new answer. */
type Followed = 'browser.state' | 'browser.logs' | 'recorder.state' | 'qa.state' | 'run.state';

/** A part of a project's state, kept current. Undefined for the moment before the first answer. A browser's state names its `checkout`. */
export function useFollowed<Name extends Followed>(
  name: Name,
  project: string,
  checkout?: string,
): CommandOutput<Name> | undefined {
  const [value, setValue] = useState<unknown>();
  usePush<Followed>(name, (push) => {
    if (push.project === project && (!('checkout' in push) || push.checkout === checkout))
      setValue(push.value);
  });
  useEffect(() => {
    void invoke<Followed>(name, { project, checkout }).then(setValue);
  }, [name, project, checkout]);
  return value as CommandOutput<Name> | undefined;
}
