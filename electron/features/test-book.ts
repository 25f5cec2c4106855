// A feature book on real files, for tests.
import path from 'node:path';
import type { Verdict } from '#shared/features';
import type { Trees } from '../app/trees';
import type { TestProject } from '../workspace/test-project';
import { FeatureBook } from './feature-book';
import { DisplacedStore } from './files/displaced-store';
import { ProtectedFiles } from './files/protected-files';
import { EvidenceStore } from './state/evidence-store';
import { Identities } from './state/identities';
import { Ledger } from './state/ledger';
import { UserEdits } from './user-edits';

export const PASS: Verdict = {
  at: 1,
  durationMs: 1,
  frames: [],
  dialogs: [],
  consoleErrors: [],
  failedRequests: [],
};
export const FAIL: Verdict = { ...PASS, failure: { message: 'It broke.' } };

interface TestBook {
  book: FeatureBook;
  edits: UserEdits;
  files: ProtectedFiles;
  displaced: DisplacedStore;
}

/** Opening it again is what a new process does. */
export function openBook({ root, projectFolder: folder }: TestProject): TestBook {
  const stores = {
    root,
    ledger: new Ledger(folder),
    identities: new Identities(folder),
    evidence: new EvidenceStore(path.join(folder, 'evidence')),
    displaced: new DisplacedStore(path.join(folder, 'displaced')),
  };
  const files = new ProtectedFiles({ ...stores, agentProcesses: () => [] });
  // Only `beginWork` looks at the code.
  const parts = { ...stores, files, trees: {} as Trees };
  return { ...parts, book: new FeatureBook(parts), edits: new UserEdits(parts) };
}
