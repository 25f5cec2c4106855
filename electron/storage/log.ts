import path from 'node:path';
import electronLog from 'electron-log/node.js';

const ROTATE_AT_BYTES = 2 * 1024 ** 2;

export interface Log {
  file: string;
  info(...details: unknown[]): void;
  error(...details: unknown[]): void;
}

/** Relevo's own diagnostics: this file and the one before it. Prompts and results never go here. */
export function openLog(dataFolder: string): Log {
  const file = path.join(dataFolder, 'logs', 'relevo.log');
  const log = electronLog.create({ logId: file });
  log.transports.console.level = false;
  log.transports.file.resolvePathFn = () => file;
  log.transports.file.maxSize = ROTATE_AT_BYTES;
  return { file, info: (...details) => log.info(...details), error: (...details) => log.error(...details) };
}
