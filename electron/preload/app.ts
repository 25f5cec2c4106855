import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge, Pushes } from '#shared/ipc/index';

const bridge: Bridge = {
  invoke: (name, input) => ipcRenderer.invoke('command', name, input),
  listen(listener) {
    ipcRenderer.on('push', (_event, name: keyof Pushes, payload: unknown) => listener(name, payload));
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('relevo', bridge);
