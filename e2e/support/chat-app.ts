// A full-stack app: Vite in front, Express with no watcher behind, SQLite, a login and streamed replies.
import { click, featureFiles, fill, flowFile } from './features';

const has = (css: string, conditions: object) => ({ action: 'expect', target: { css }, ...conditions });
const reads = (css: string, text: string) => has(css, { text });
const use = (flow: string) => ({ action: 'use', flow });
const reload = { action: 'reload' };
const answered = has('#stop', { visible: false });
const ask = (text: string) => [fill('Message', text), click('Send')];
const chat = (text: string) => [...ask(text), reads('.assistant:last-child', text), answered];
const twoChats = [...chat('Apples'), click('New chat'), ...chat('Pears')];
const darken = { action: 'check', target: { label: 'Dark theme' } };
const isDark = has('body', { style: { 'background-color': 'rgb(24, 24, 27)' } });
const signOut = click('Sign out');

export const CHAT_FLOWS = {
  credentials: [fill('Email', '{{unique}}@example.com'), fill('Password', 'correct horse')],
  setup: [use('credentials'), click('Create account'), has('#app', { visible: true })],
};

const CHECKS: Record<string, object[]> = {
  'A new account is signed in': [reads('#account', 'Signed in as {{unique}}@example.com')],
  'Signing out shows the login': [signOut, has('#login h1', { text: 'Welcome', visible: true })],
  'An account can sign in again': [
    signOut,
    use('credentials'),
    click('Sign in'),
    reads('#account', '{{unique}}'),
  ],
  'An address cannot register twice': [
    signOut,
    use('credentials'),
    click('Create account'),
    reads('[role=alert]', 'taken'),
  ],
  'The login survives a reload': [reload, reads('#account', 'Signed in')],
  'An empty message cannot be sent': [fill('Message', ' '), has('#send', { enabled: false, text: 'Send' })],
  'The composer counts characters': [fill('Message', 'Hello'), reads('#length', '5')],
  'A message gets a reply': [...ask('Hello there'), reads('.assistant', 'You said: Hello there')],
  'Enter sends the message': [fill('Message', 'Hi'), { action: 'press', key: 'Enter' }, reads('.user', 'Hi')],
  'A reply streams in, and can be stopped': [
    ...ask('Well…'),
    reads('.assistant', 'Well…'),
    click('Stop'),
    reads('.assistant', '(stopped)'),
  ],
  'The loud voice answers in capitals': [
    { action: 'select', target: { label: 'Voice' }, option: 'Loud' },
    ...ask('hush'),
    reads('.assistant', 'HUSH'),
  ],
  'A chat is kept in the database': [...chat('Remember me'), reload, reads('.assistant', 'Remember me')],
  'A chat in the list opens': [
    ...twoChats,
    { action: 'click', target: { role: 'link', name: 'Apples' } },
    reads('.user', 'Apples'),
  ],
  'Search narrows the list': [
    ...twoChats,
    fill('Search', 'app'),
    has('#chats li', { count: 1 }),
    reads('#chats', 'Apples'),
  ],
  'A chat can be pinned': [...chat('Keep'), click('Pin'), reads('#chats', '★ Keep')],
  'A chat can be renamed': [
    ...chat('Old'),
    click('Rename'),
    { action: 'dialog', accept: true, text: 'New name' },
    reads('#title', 'New name'),
  ],
  'Deleting a chat asks first': [
    ...chat('Gone'),
    click('Delete'),
    { action: 'dialog', accept: true, message: 'Delete this chat?' },
    has('#chats li', { count: 0 }),
  ],
  'Markup in a message stays text': [...ask('<b>bold</b>'), reads('.user', '<b>bold</b>')],
  'The dark theme is remembered': [darken, reload, reads('#account', 'Signed in'), isDark],
  'A phone shows the chat alone': [
    { action: 'resize', width: 400, height: 700 },
    has('nav', { visible: false }),
    reads('#title', 'on your mind'),
  ],
};

export const CHAT_FEATURES = Object.entries(CHECKS).map(([description, check]) => ({ description, check }));

/** The list, the checks and the flows of the app with all its features proven. */
export const provenChatFiles = (settings?: object) => ({
  ...featureFiles(CHAT_FEATURES, settings),
  ...flowFile('credentials', CHAT_FLOWS.credentials),
  ...flowFile('setup', CHAT_FLOWS.setup),
});
