/** Wrong usage or set-up, which the user has to put right. A command ends on it with status 2. */
export class SetupError extends Error {}
