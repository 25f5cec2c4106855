// A small app with something for each of the steps that reach beyond one page.
import fs from 'node:fs';
import path from 'node:path';
import { packageFolder } from '../../scripts/checkout.mjs';

const FIXTURE = path.join(import.meta.dirname, '../fixtures/scenario');

export const scenarioApp = () => ({
  ...Object.fromEntries(
    fs.readdirSync(FIXTURE).map((name) => [name, fs.readFileSync(path.join(FIXTURE, name))]),
  ),
  'init.sh': `NODEMAILER='${packageFolder('nodemailer')}' exec node server.cjs\n`,
});

export const step = (action: string, fields = {}) => ({ action, ...fields });
export const as = (user: string) => step('as', { user });
export const holds = (target: string | object, fields: object) =>
  step('expect', { target: typeof target === 'string' ? { css: target } : target, ...fields });
export const press = (name: string) => step('click', { target: { role: 'button', name, exact: true } });
export const said = (text: string) => holds('#said', { text });
export const status = (text: string) => holds('#status', { text, exact: true });
export const get = (url: string, fields: object) => step('request', { url, ...fields });
export const signIn = step('request', { method: 'POST', url: '/api/login', json: { name: '{{user}}' } });
