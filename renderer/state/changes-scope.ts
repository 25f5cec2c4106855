import { create } from 'zustand';
import { showPane } from './layout';

export type ChangesScope = 'turn' | 'session' | 'tree' | 'history';

/** What the user has chosen to see in the Changes pane, by project. */
export const useChangesScope = create<Record<string, ChangesScope | undefined>>(() => ({}));

export function showChanges(project: string, scope: ChangesScope): void {
  useChangesScope.setState({ [project]: scope });
  showPane('changes');
}
