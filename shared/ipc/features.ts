export const featureCommands = {};

export interface FeaturePushes {}
