import { safeStorage } from 'electron';
import type { Cipher } from './vault';

/** Usable once the app is ready. */
export function systemCipher(): Cipher {
  const isLinux = process.platform === 'linux';
  // Without this, Linux with no keyring stores nothing at all. The user is warned before it is relied on.
  if (isLinux) safeStorage.setUsePlainTextEncryption(true);
  return {
    hasKeyring: () => !isLinux || safeStorage.getSelectedStorageBackend() !== 'basic_text',
    encrypt: (text) => safeStorage.encryptString(text),
    decrypt: (sealed) => safeStorage.decryptString(sealed),
  };
}
