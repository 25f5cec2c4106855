export const terminalCommands = {};

export interface TerminalPushes {}
