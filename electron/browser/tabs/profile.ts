import type { Session } from 'electron';
import type { Size } from '#shared/browser';
import type { Emulation } from '../portable/emulation';
import type { Tab } from './tab';

/** What a user's pages are told of their device and network. */
export interface Device extends Emulation {
  offline?: boolean;
}

/** One user's browser: their storage, tabs and device. */
export interface Profile {
  readonly user: string;
  readonly session: Session;
  readonly policy: Disposable;
  /** In order of opening. */
  tabs: Tab[];
  active?: Tab;
  /** Missing while pages take the size of the pane. */
  viewport?: Size;
  device: Device;
}
