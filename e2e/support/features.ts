// Projects with a feature list, for the tests of checks and of the Features pane.
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

export const click = (name: string) => ({ action: 'click', target: { role: 'button', name } });
export const fill = (label: string, text: string) => ({ action: 'fill', target: { label }, text });
export const shows = (css: string, text: string) => ({ action: 'expect', target: { css }, text });
/** For an expectation that is meant to fail, and whose outcome needs no request. */
export const briefly = (step: object) => ({ ...step, timeout_seconds: 0.3 });

interface Listed {
  description: string;
  /** Steps or a command. A feature with a check is marked as passing. */
  check?: object[] | string;
  author?: string;
  version?: number;
  [field: string]: unknown;
}

export function featureFiles(features: Listed[], settings?: object): Record<string, string> {
  const list = features.map(({ check, author: _author, version: _version, ...fields }) => ({
    category: 'functional',
    steps: [],
    passes: Boolean(check),
    ...fields,
  }));
  const checks = features.flatMap(({ description, check, author, version = 1 }, index) => {
    const body = typeof check === 'string' ? { command: check } : { steps: check };
    return check
      ? [[`.relevo/checks/${index + 1}.json`, json({ version, feature: description, author, ...body })]]
      : [];
  });
  return {
    'feature_list.json': json(list),
    ...Object.fromEntries(checks),
    ...(settings && { '.relevo/project.json': json({ version: 1, ...settings }) }),
  };
}

export const passesIn = (folder: { read(name: string): string }) =>
  JSON.parse(folder.read('feature_list.json')).map(({ passes }) => passes);

/** The server reads the page once, so only a restart shows a change. `/count` goes up by one on each request. */
const SERVER = `const fs = require('fs');
const page = '<!doctype html><meta charset=utf-8><link rel=icon href="data:,">' + fs.readFileSync('index.html');
let count = 0;
require('http').createServer((request, response) => {
  const [, route, password] = request.url.split('/');
  const answers = { count: () => String(++count), login: () => String(decodeURIComponent(password) === process.env.PASSWORD) };
  response.writeHead(200, { 'content-type': 'text/html' }).end(answers[route]?.() ?? page);
}).listen(process.env.PORT, '127.0.0.1', () => console.log('http://127.0.0.1:' + process.env.PORT));
`;

export const appFiles = (html: string) => ({
  'index.html': html,
  'server.cjs': SERVER,
  'init.sh': 'exec node server.cjs\n',
});

export const COUNTER = '<h1>Counter</h1><p id=n>0</p><button onclick="n.textContent++">Add</button>';
export const ADDS = [click('Add'), shows('#n', '1')];

export const flowFile = (name: string, steps: object[], version = 1) => ({
  [`.relevo/flows/${name}.json`]: json({ version, steps }),
});
