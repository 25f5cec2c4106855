import type { ExtensionsState } from '#shared/ipc/extensions';
import { useProjectInfo } from '../state/app';
import { type Query, usePush, useQuery } from '../state/bridge';

/** Asking starts the servers that may run, so it is done again once the folder is trusted. */
export function useExtensions(project: string): Query<ExtensionsState> {
  const query = useQuery('extensions.state', { project }, useProjectInfo(project)?.trusted);
  usePush('extensions.changed', (change) => change.project === project && query.reload());
  return query;
}
