// What the welcome screen can do without. It is read once that has been drawn.
export { DoctorDialog } from '../doctor/DoctorDialog';
export { ConnectModel } from '../settings/ConnectModel';
export { SettingsDialog } from '../settings/SettingsDialog';
export { Palette } from './Palette';
export { ProjectStatus } from './ProjectStatus';
export { ProjectWindow } from './ProjectWindow';
