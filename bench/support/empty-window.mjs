import { app, BrowserWindow } from 'electron';

app.setPath('userData', `${process.env.RELEVO_HOME}-empty`);
void app
  .whenReady()
  .then(() => new BrowserWindow({ width: 1440, height: 900 }).loadURL('data:text/html,<p>Empty'));
