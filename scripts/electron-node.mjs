// Runs a script on Electron's own Node, which is the Node that the product and its native modules run on.
import { electronPath, runOrExit } from './checkout.mjs';

runOrExit(electronPath(), process.argv.slice(2), { env: { ELECTRON_RUN_AS_NODE: '1' } });
