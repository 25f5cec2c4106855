import type { PictureStore } from '../../storage/picture-store';

/** What the visual steps need from outside the browser. */
export interface VisualResources {
  pictures: PictureStore;
  /** The baseline in force for a path that `baselinePath` gave. */
  baselineAt: (file: string) => Buffer | undefined;
}
