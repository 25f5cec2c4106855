import os from 'node:os';
import { credentialsIn } from '../shell/sandbox-policy';
import { secretsInFile } from '../workspace/files/secret-values';

/** A command may read some of these, since they also say where packages come from. */
const REGISTRY_SETTINGS = ['.npmrc', '.yarnrc.yml', '.pypirc', '.netrc', '.git-credentials'];

/** The tokens in the user's environment and home folder, which a command outside the sandbox could print. */
export function usersCredentials(): string[] {
  return [
    ...credentialsIn(process.env),
    ...REGISTRY_SETTINGS.flatMap((file) => secretsInFile(os.homedir(), file)),
  ];
}
