export { systemProcesses } from './portable/process-table';
