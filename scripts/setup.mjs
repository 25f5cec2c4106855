// Makes a fresh clone ready to run. Each step does nothing when its work is already done.
import { ensureBuild } from './setup/build.mjs';
import { ensureDependencies } from './setup/dependencies.mjs';
import { ensureRuntimeOrExit } from './setup/runtime.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

ensureSystemPackages({ forTests: process.argv.includes('--for-tests') });
ensureDependencies();
ensureRuntimeOrExit();
ensureBuild();
