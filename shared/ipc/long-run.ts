export const longRunCommands = {};

export interface LongRunPushes {}
