import { create } from 'zustand';

/** Kept outside the rows, which are dropped as they scroll out of sight. */
const useOpenFolds = create<Record<string, boolean>>(() => ({}));

export function setFold(session: string, key: string, isOpen: boolean): void {
  useOpenFolds.setState({ [`${session}/${key}`]: isOpen });
}

export function useFold(session: string, key: string): [boolean, (isOpen: boolean) => void] {
  const isOpen = useOpenFolds((folds) => folds[`${session}/${key}`] ?? false);
  return [isOpen, (value) => setFold(session, key, value)];
}
