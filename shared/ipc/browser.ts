export const browserCommands = {};

export interface BrowserPushes {}
