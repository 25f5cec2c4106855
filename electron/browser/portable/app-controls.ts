export interface Mail {
  id: string;
  /** The recipients of the envelope, so blind copies are among them. */
  to: string[];
  subject: string;
  /** The decoded text, followed by the address of each link that only the HTML part holds. */
  text: string;
}

/** What steps can do to the servers of the app under test. */
export interface AppControls {
  /** Stops the servers and starts them again, with their ports, data, clock and mail kept. */
  restart(signal: AbortSignal): Promise<void>;
  /** Sets the servers' clock this far from the real one. Resolves once the timers that fell due have fired. */
  setClockOffset(offsetMs: number): Promise<void>;
  /** What the app has sent since the replay began, oldest first. */
  mail(): readonly Mail[];
}
