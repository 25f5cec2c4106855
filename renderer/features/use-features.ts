import { useState } from 'react';
import { usePush } from '../state/bridge';

/** A number that grows whenever the project's features change, for `useQuery` to ask again. */
export function useFeatureVersion(project: string): number {
  const [version, setVersion] = useState(0);
  usePush('features.changed', (change) => {
    if (change.project === project) setVersion((former) => former + 1);
  });
  return version;
}
