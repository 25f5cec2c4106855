export const changesCommands = {};

export interface ChangesPushes {}
