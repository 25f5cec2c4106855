import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, runOrExit } from '../checkout.mjs';

const STAMP = path.join(ROOT, 'node_modules', '.installed-lock');

export function ensureDependencies() {
  const lock = fs.readFileSync(path.join(ROOT, 'package-lock.json'));
  const digest = createHash('sha256').update(lock).digest('hex');
  if (fs.existsSync(STAMP) && fs.readFileSync(STAMP, 'utf8') === digest) return;

  console.error('Installing dependencies…');
  runOrExit('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error']);
  fs.writeFileSync(STAMP, digest);
}
