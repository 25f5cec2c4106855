import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './ui/tokens.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { showError } from './state/toasts';
import { KitProvider } from './ui';

// A command that fails with nobody awaiting it still tells the user why.
window.addEventListener('unhandledrejection', (event) => showError(event.reason));

const root = document.getElementById('root');
if (root) createRoot(root).render(<KitProvider>Relevo</KitProvider>);
