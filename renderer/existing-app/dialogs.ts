import { create } from 'zustand';

type AppDialog = 'commands' | 'cover';

export const useAppDialog = create<{ open?: AppDialog }>(() => ({}));

export function openAppDialog(open: AppDialog | undefined): void {
  useAppDialog.setState({ open });
}
