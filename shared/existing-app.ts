// What Relevo offers for an app that it did not build.

export interface FoundCommand {
  command: string;
  /** The file that it was found in. */
  source: string;
}

export interface AppCommands {
  /** As the settings have them. Empty where they have none. */
  saved: { start: string; suite: string };
  /** Only what the project has not settled. */
  found: { start?: FoundCommand; suite?: FoundCommand };
  /** Something was found, and the user has yet to answer. */
  isOffered: boolean;
}

/** A check that passed in a conversation, and that is in the project only once the user keeps it. */
export interface ShownProof {
  id: string;
  description: string;
}
