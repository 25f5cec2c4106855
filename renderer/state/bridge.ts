import { useCallback, useEffect, useEffectEvent, useState } from 'react';
import { errorMessage } from '#shared/error-message';
import type { Bridge, CommandInput, CommandName, CommandOutput, Pushes } from '#shared/ipc/index';

declare global {
  interface Window {
    relevo: Bridge;
  }
}

const pushes = new EventTarget();
window.relevo.listen((name, detail) => pushes.dispatchEvent(new CustomEvent(name, { detail })));

/** Rejects with the main process's message. Left unhandled, as in `void invoke(…)`, that shows as a toast. */
export async function invoke<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
): Promise<CommandOutput<Name>> {
  const answer = await window.relevo.invoke(name, input);
  if (!answer.ok) throw new Error(answer.message);
  return answer.value as CommandOutput<Name>;
}

/** Gives a function that stops listening. */
export function onPush<Name extends keyof Pushes>(
  name: Name,
  listener: (payload: Pushes[Name]) => void,
): () => void {
  const onEvent = (event: Event) => listener((event as CustomEvent<Pushes[Name]>).detail);
  pushes.addEventListener(name, onEvent);
  return () => pushes.removeEventListener(name, onEvent);
}

export function usePush<Name extends keyof Pushes>(
  name: Name,
  listener: (payload: Pushes[Name]) => void,
): void {
  const onPayload = useEffectEvent(listener);
  useEffect(() => onPush(name, (payload) => onPayload(payload)), [name]);
}

export interface Query<Data> {
  /** The latest answer. It stays while a newer one is awaited. */
  data?: Data;
  error?: string;
  reload: () => void;
}

/** Asks again when `input` or `version` changes, and not at all while `input` is undefined. */
export function useQuery<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name> | undefined,
  version?: unknown,
): Query<CommandOutput<Name>> {
  const [answer, setAnswer] = useState<{ data?: CommandOutput<Name>; error?: string }>({});
  const [reloads, setReloads] = useState(0);
  const inputJson = input && JSON.stringify(input);
  useEffect(() => {
    if (inputJson === undefined) return;
    let isCurrent = true;
    invoke(name, JSON.parse(inputJson) as CommandInput<Name>).then(
      (data) => isCurrent && setAnswer({ data }),
      (error: unknown) => isCurrent && setAnswer({ error: errorMessage(error) }),
    );
    return () => {
      isCurrent = false;
    };
  }, [name, inputJson, version, reloads]);
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  return { ...(input && answer), reload };
}
