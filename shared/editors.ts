export const EDITOR_LABELS = {
  auto: 'The first that is installed',
  vscode: 'Visual Studio Code',
  cursor: 'Cursor',
  zed: 'Zed',
  windsurf: 'Windsurf',
  webstorm: 'WebStorm',
  idea: 'IntelliJ IDEA',
  command: 'A command of my own',
};
export type Editor = keyof typeof EDITOR_LABELS;
export const EDITORS = Object.keys(EDITOR_LABELS) as Editor[];
