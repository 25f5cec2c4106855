// Fetches the runtime while whoever installs Relevo may still write to its folder. A checkout leaves that to set-up.
import { IS_CHECKOUT } from './checkout.mjs';
import { ensureRuntime } from './setup/runtime.mjs';

try {
  if (!IS_CHECKOUT) ensureRuntime();
} catch (error) {
  console.error(`${String(error)}\nRelevo will try again when it first starts.`);
}
