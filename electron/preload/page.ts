// Runs in every page under test, and gives it nothing: no IPC, no Node.
import { contextBridge } from 'electron';

function restoreDialogs(): void {
  // Electron makes the top frame's prompt() throw, but leaves frames the native one.
  window.prompt = (...args) => {
    const frame = document.createElement('iframe');
    frame.style.display = 'none';
    document.documentElement.append(frame);
    try {
      return frame.contentWindow?.prompt(...args) ?? null;
    } finally {
      frame.remove();
    }
  };
  // The system's print dialog would block the whole app, and no step could answer it.
  window.print = () => console.warn('The page called print(), which this browser does not show.');
}

contextBridge.executeInMainWorld({ func: restoreDialogs });

// Electron's advice is about Electron apps, and would read as the page's own console output.
Object.assign(window, { ELECTRON_DISABLE_SECURITY_WARNINGS: true });
