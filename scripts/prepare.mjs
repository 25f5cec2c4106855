// npm runs this before it packs Relevo, which it also does to install from a git address.
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './checkout.mjs';
import { ensureBuild } from './setup/build.mjs';
import { installDependencies } from './setup/dependencies.mjs';

// Under `npm install --global`, npm leaves the clone without the tools that build it.
if (!fs.existsSync(path.join(ROOT, 'node_modules/electron-vite'))) installDependencies(['--ignore-scripts']);
ensureBuild();
