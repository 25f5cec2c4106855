import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import '#shared/tokens.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './app/App';
import { loadLater } from './app/use-later';
import { connectApp } from './state/app';
import { connectModels, useModels } from './state/models';
import { showError } from './state/toasts';
import { KitProvider } from './ui';

const LATER_AT_MOST_MS = 300;

// A command that fails with nobody awaiting it still tells the user why.
window.addEventListener('unhandledrejection', (event) => showError(event.reason));

await Promise.all([connectApp(), connectModels(), location.hash === '#project' && loadLater()]);
if (useModels.getState().problem) await loadLater();
createRoot(document.getElementById('root') ?? document.body).render(
  <KitProvider>
    <App />
  </KitProvider>,
);
requestIdleCallback(() => void loadLater(), { timeout: LATER_AT_MOST_MS });
