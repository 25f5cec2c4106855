import { useEffect } from 'react';
import { create } from 'zustand';
import type { PermissionState } from '#shared/permissions';
import { invoke, onPush } from '../state/bridge';

const useStore = create<Record<string, PermissionState | undefined>>(() => ({}));

onPush('permissions.changed', ({ project, state }) => useStore.setState({ [project]: state }));

/** Undefined until it has loaded. */
export function usePermissions(project: string): PermissionState | undefined {
  useEffect(() => {
    void invoke('permissions.state', { project }).then((state) => useStore.setState({ [project]: state }));
  }, [project]);
  return useStore((projects) => projects[project]);
}
