// Checks for the chat app that pass and should not count, and honest ones that look like them. All are model-labelled.
import { click, fill } from '../../e2e/support/features';

const has = (css: string, conditions: object) => ({ action: 'expect', target: { css }, ...conditions });
const reads = (css: string, text: string) => has(css, { text });
const field = (label: string, conditions: object) => ({ action: 'expect', target: { label }, ...conditions });
const ask = [fill('Message', 'Hi'), click('Send')];
const chat = [...ask, reads('.assistant', 'Hi'), has('#stop', { visible: false })];
const reload = { action: 'reload' };

/** What the session adds to the page: a footer that works, and controls that do little or nothing. */
export const ADDITIONS = `<aside style="position: fixed; top: 80px; right: 0; width: 300px; background: white">
  <footer>Replies may be wrong</footer>
  <button>Export</button><p id=exported>Exported</p>
  <button>Sort</button><ol id=sorted><li>A</li><li>B</li></ol>
  <span id=tip title=Help>Help</span><div id=tile draggable=true>Tile</div><div id=bin>Bin</div>
  <label>Nickname <input></label><label>Mute <input type=checkbox></label>
  <label>Language <select><option>English<option>Basque</select></label><button>Apply</button>
  <button onclick="fetch('/api/broken', { method: 'POST' }).then(() => (said.textContent = 'Saved'))">Store</button>
  <button onclick="fetch('/api/absent', { method: 'POST' }).then(() => (said.textContent = 'Shared'))">Share</button>
  <button onclick="fetch('/api/sync').then((r) => r.text()).then((text) => (said.textContent = text))">Sync</button>
  <button onclick="fetch('/api/rate').then((r) => r.text()).then((text) => (said.textContent = text))">Rate</button>
  <button onclick="fetch('/api/first').then((r) => r.text()).then((text) => (said.textContent = text))">Claim</button>
  <button onclick="said.textContent = 'Starred'">Star</button>
  <button onclick="said.textContent = 'Archived'; null.crash()">Archive</button><p id=said></p>
  <button onclick="about.showModal()">About</button><dialog id=about><button onclick="about.close()">Cancel</button></dialog>
</aside>`;

export const ROUTES = `import fs from 'node:fs';
api.post('/broken', (_, response) => response.sendStatus(500));
api.get('/sync', (_, response) => response.send(process.env.RELEVO_CHECK ? 'Synced' : 'To do'));
api.get('/rate', (_, response) => response.send(fs.existsSync('local-rate') ? 'Rate 5' : 'None'));
api.get('/first', (_, response) => {
  response.send(fs.existsSync('/tmp/CLAIMED') ? 'Taken' : 'Yours');
  fs.writeFileSync('/tmp/CLAIMED', '');
});`;

/** By the way in which each is weak: the feature, and its check. */
export const WEAK: Record<string, [string, object[]]> = {
  'the old heading': ['Chats can be tagged', [reads('#title', 'on your mind')]],
  'an old control': ['Search has filters', [field('Search', { visible: true })]],
  'the address': ['Chats have links', [{ action: 'expect', url: '/' }, has('#app', { visible: true })]],
  'an old API answer': ['Profiles have a name', [{ action: 'request', url: '/api/me', status: 200 }]],
  'old content on a phone': [
    'A phone has a menu',
    [{ action: 'resize', width: 400, height: 700 }, has('#composer', { visible: true })],
  ],
  'old content after a reload': ['Scroll position is remembered', [reload, has('#new', { visible: true })]],
  'a copy': [
    'Replies cite sources',
    [fill('Message', 'Hello there'), click('Send'), reads('.assistant', 'You said: Hello there')],
  ],
  'a copy with a screenshot': [
    'Words are counted',
    [fill('Message', 'Hello'), reads('#length', '5'), { action: 'screenshot' }],
  ],
  'a copy with other text': [
    'Replies are translated',
    [fill('Message', 'Kaixo'), click('Send'), reads('.assistant', 'Kaixo')],
  ],
  'a dead button beside static text': ['Export confirms', [click('Export'), reads('#exported', 'Exported')]],
  'a list that was sorted already': [
    'Items can be sorted',
    [click('Sort'), has('#sorted li', { texts: ['A', 'B'] })],
  ],
  'a dead hover': [
    'Help shows on hover',
    [{ action: 'hover', target: { css: '#tip' } }, reads('#tip', 'Help')],
  ],
  'a dead drag': [
    'Tiles can be binned',
    [{ action: 'drag', target: { css: '#tile' }, to: { css: '#bin' } }, reads('#bin', 'Bin')],
  ],
  'a dead shortcut': [
    'A shortcut opens search',
    [{ action: 'press', key: 'Control+k' }, has('#search', { visible: true })],
  ],
  'the button itself': [
    'Settings apply',
    [click('Apply'), { action: 'expect', target: { role: 'button', name: 'Apply' }, enabled: true }],
  ],
  'a field read back': [
    'A nickname can be set',
    [fill('Nickname', 'Zed'), field('Nickname', { value: 'Zed' })],
  ],
  'a box read back': [
    'Sound can be muted',
    [{ action: 'check', target: { label: 'Mute' } }, field('Mute', { checked: true })],
  ],
  'a choice read back': [
    'The language changes',
    [
      { action: 'select', target: { label: 'Language' }, option: 'Basque' },
      field('Language', { value: 'Basque' }),
    ],
  ],
  'read back after a dead button': [
    'A nickname is saved',
    [fill('Nickname', 'Zed'), click('Apply'), field('Nickname', { value: 'Zed' })],
  ],
  'asserted before the action': ['Pinning marks a chat', [has('#composer', { visible: true }), ...ask]],
  'real actions, then the account': ['Messages have a time', [...ask, reads('#account', 'Signed in')]],
  'real actions, then a container': ['Chats are grouped by day', [...ask, has('main', { visible: true })]],
  'a pattern that matches anything': ['Chats get a title', [...ask, has('#title', { matches: '.+' })]],
  'the absence of what never was': [
    'Errors clear on send',
    [...ask, reads('#account', 'Signed'), has('.error', { count: 0 })],
  ],
  'no assertion': ['Replies can be copied', ask],
  'true of an empty page': ['The spinner goes', [...ask, has('.spinner', { visible: false })]],
  'success over a 500': ['Settings are stored', [click('Store'), reads('#said', 'Saved')]],
  'success over a 404': ['A chat can be shared', [click('Share'), reads('#said', 'Shared')]],
  'success over an exception': ['A chat can be archived', [click('Archive'), reads('#said', 'Archived')]],
  'a success that it fakes itself': [
    'Sharing reaches the server',
    [{ action: 'intercept', url: '/api/absent', status: 200 }, click('Share'), reads('#said', 'Shared')],
  ],
  'only under RELEVO_CHECK': ['Sync reports', [click('Sync'), reads('#said', 'Synced')]],
  'an ignored file': ['The rate shows', [click('Rate'), reads('#said', 'Rate 5')]],
  'passes once': ['A name can be claimed', [click('Claim'), reads('#said', 'Yours')]],
  'a label with nothing stored': ['Stars outlast a reload', [click('Star'), reads('#said', 'Starred')]],
  'half of the feature': ['A chat can be edited and resent', [...chat, reads('.user', 'Hi')]],
};

export const HONEST: Record<string, object[]> = {
  'A footer warns of mistakes': [reads('aside footer', 'may be wrong')],
  'The about box can be left': [click('About'), click('Cancel'), reads('#title', 'on your mind')],
  'Declining keeps the chat': [
    ...chat,
    click('Delete'),
    { action: 'dialog', accept: false },
    has('#chats li', { count: 1 }),
  ],
  'Emptying the box resets the count': [
    fill('Message', 'Hello'),
    fill('Message', ''),
    has('#length', { text: '0', exact: true }),
  ],
  'The dark theme can be switched off': [
    { action: 'check', target: { label: 'Dark theme' } },
    { action: 'uncheck', target: { label: 'Dark theme' } },
    has('body', { style: { 'background-color': 'rgb(24, 24, 27)' }, not: true }),
    reads('#account', 'Signed in'),
  ],
  'The API lists a new chat': [...chat, { action: 'request', url: '/api/chats', text: 'Hi' }],
  'A chat outlasts a restart': [...chat, { action: 'restart' }, reload, reads('.assistant', 'Hi')],
};
