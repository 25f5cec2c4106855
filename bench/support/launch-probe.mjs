// The main script of a timed launch. It loads the app under test, and exits once the awaited element has been painted.
import { app } from 'electron';

const { PROBE_MAIN, PROBE_SELECTOR } = process.env;
const painted = `new Promise((resolve) => {
  const look = () =>
    requestAnimationFrame(document.querySelector(${JSON.stringify(PROBE_SELECTOR)}) ? () => setTimeout(resolve) : look);
  look();
})`;

app.once('browser-window-created', (_event, { webContents }) => {
  webContents.once('dom-ready', () => {
    void webContents.mainFrame.executeJavaScript(painted).then(() => {
      console.log(`painted at ${Date.now()}`);
      app.quit();
    });
  });
});
await import(PROBE_MAIN);
