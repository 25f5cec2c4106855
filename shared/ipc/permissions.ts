export const permissionCommands = {};

export interface PermissionPushes {}
