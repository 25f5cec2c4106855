// Checks of the scenario app. They run in this order, so each also shows that nothing of those before it is left.
import { briefly, fill } from './features';
import { as, get, holds, press, said, status, step } from './scenario-app';

const link = (name: string) => step('click', { target: { role: 'link', name, exact: true } });
const intercept = (fields: object) => step('intercept', { url: '/api/notes', ...fields });
const signsIn = step('use', { flow: 'sign-in' });
const heading = holds('h1', { text: 'Notes' });
const invites = step('request', { method: 'POST', url: '/api/invite?to=Bo@example.com' });
const pad = { css: '#pad' };

// prettier-ignore
export const PASSING: Record<string, object[]> = {
  'Users have their own cookies, and see each other live': [
    signsIn, as('bo'), get('/api/me', { status: 401, text: 'Sign in' }), signsIn, get('/api/me', { response: { user: 'bo' } }),
    as('main'), get('/api/me', { response: { user: '{{user}}' } }), fill('Title', '{{unique}}'), press('Save'),
    as('bo'), holds('#live', { text: '{{unique}}', exact: true }), holds({ label: 'Title' }, { value: 'A' }),
  ],
  'Values are kept, with their type': [
    step('request', { method: 'POST', url: '/api/notes', json: { title: 'a.b({{{{x}}' }, status: 201, remember: { id: '/id', title: '/title' } }),
    get('/api/notes', { response: { notes: [{ id: '{{id}}', title: '{{title}}' }] } }), holds('#live', { matches: '^{{title}}$' }),
    step('remember', { name: 'href', target: { text: 'More' }, attribute: 'href' }), step('goto', { url: '{{href}}' }),
    step('remember', { name: 'query', matches: '\\?(\\w+)' }), fill('Title', '{{query}}'), step('remember', { name: 'typed', target: { label: 'Title' } }),
    step('expect', { url: '/?{{typed}}', exact: true }), step('expect', { matches: 'second$' }), step('request', { method: 'POST', url: '/api/login', body: '{"name":"x"}', status: 303 }),
  ],
  'Requests fail and wait': [
    intercept({ method: 'post', status: 503, times: 1 }), press('Save'), status('Failed with 503'), press('Save'), status('Saved'),
    step('expect', { sent: { url: '/api/notes', method: 'POST', json: { title: 'A' }, status: 201 } }), step('expect', { sent: { url: '/api/broken' }, not: true }),
    intercept({ abort: true }), press('Save'), status('Failed with no answer'), step('intercept', { clear: true }), press('Save'), status('Saved'),
    step('intercept', { url: 'quotes.invalid', status: 200, json: { quote: 'Less' } }), press('Quote'), said('[Less]'),
    press('Far'), said('[202]'), step('intercept', { url: '/api/far', status: 409 }), press('Far'), said('[409]'),
    intercept({ delay_ms: 600_000 }), press('Save'), status('Saving'), holds('#status', { text: 'Saved', not: true }),
  ],
  'A form fails': [step('intercept', { url: '/order', method: 'POST', status: 500, json: 'Out of order' }), press('Order'), holds('body', { text: 'Out of order' }), step('expect', { sent: { url: '/order', status: 500 } })],
  'One user is offline': [
    step('offline', { offline: true }), said('[offline]'), press('Save'), status('Failed with no answer'), as('bo'), press('Save'), status('Saved'),
    as('main'), step('offline', { offline: false }), said('[online]'), press('Save'), status('Saved'), step('offline', { offline: true }),
  ],
  'The clock moves for every user and the server': [
    press('Start'), step('clock', { advance_seconds: 300 }), holds('#countdown', { matches: '^(60|59)$' }), as('bo'), step('clock', { set: '2040-06-01T12:00:00Z' }),
    holds('#year', { text: '2040' }), get('/api/year', { response: { year: 2040 } }), step('new_tab', { url: '/' }), holds('#year', { text: '2040' }),
    as('main'), holds('#year', { text: '2040' }), step('reload'), holds('#year', { text: '2040' }), fill('Title', '{{today+10}}'), step('remember', { name: 'day', target: { label: 'Title' }, matches: '2040-06-1[12]' }),
  ],
  'A restart keeps the data and not the memory': [
    fill('Title', '{{unique}}'), press('Save'), status('Saved'), get('/api/visits', {}), step('restart'), status('Saved'),
    get('/api/visits', { response: { visits: 1 } }), get('/api/notes', { text: '{{unique}}' }),
  ],
  'A mailed link is followed': [
    invites, step('mail', { to: 'bo@example.com', text: 'Grüße', name: 'link', matches: '(http\\S+guest)' }), step('goto', { url: '{{link}}' }), step('expect', { url: '?joined=yes&as=guest' }),
  ],
  'Files are downloaded and text is copied': [
    step('expect', { download: '', not: true }), link('Export'), step('expect', { download: 'notes.csv', text: '1,Milk,25' }), step('expect', { download: '.csv', matches: '^id,title,votes\\n' }),
    press('Copy'), step('expect', { clipboard: 'Copied A', exact: true }),
  ],
  'Keys, points and modifiers': [
    step('type', { target: { label: 'Title' }, text: 'bñ😀' }), step('type', { text: '!' }), holds({ label: 'Title' }, { value: 'Abñ😀!' }), said('[b][ñ][😀][!]'),
    step('click', { target: pad, at: { x: 10, y: 30 }, modifiers: ['Shift'] }), said('[mouse 10,30 shift]'),
    step('drag', { target: pad, at: { x: 20, y: 20 }, to: { css: '#bin' }, to_at: { x: 5, y: 90 }, modifiers: ['Alt'] }), said('[dropped 5,90 alt]'),
  ],
  'Exact text, order and places': [
    holds('li', { texts: ['Pear', 'tart', 'Fig 10'] }), holds({ css: 'li', nth: -1 }, { text: 'Fig 10', exact: true }), holds({ css: 'li', has_text: 'Pear', exact: true }, { count: 1 }),
    holds({ text: 'Pear', exact: true }, { above: { text: 'Pear tart' } }), holds(pad, { box: { x: 600, y: 320.5, width: 200 }, left_of: { css: '#bin' } }),
    holds({ role: 'row' }, { text: 'Order 7' }), holds('#total', { text: '120.50' }), holds('#toasts', { text: '' }), holds({ text: 'Plum' }, { count: 0 }), holds('title', { text: 'Notes' }),
  ],
  'A device is emulated': [
    step('emulate', { color_scheme: 'dark', locale: 'de-DE', timezone: 'Asia/Tokyo', touch: true }), step('reload'), holds('#device', { text: 'de-DE 1.234,5 Asia/Tokyo dark' }),
    step('click', { target: pad, at: { x: 50, y: 50 } }), said('[touch 50,50]'), link('More'), step('tab', { index: 1 }), step('reload'), holds('#device', { text: 'de-DE 1.234,5 Asia/Tokyo dark' }),
    as('bo'), holds('#device', { text: 'Asia/Tokyo', not: true }),
  ],
  'Tabs open and close': [
    fill('Title', 'First'), step('new_tab', { url: '/?third' }), link('More'), step('close_tab', { index: 2 }), step('expect', { url: 'third' }), step('close_tab'), holds({ label: 'Title' }, { value: 'First' }),
  ],
  'Nothing is left of earlier checks': [
    get('/api/me', { status: 401 }), as('bo'), get('/api/me', { status: 401 }), as('main'), press('Save'), status('Saved'), holds('#year', { text: '2040', not: true }),
    get('/api/year', { response: { year: new Date().getUTCFullYear() } }), holds('#device', { text: 'light' }), step('expect', { clipboard: '' }), step('expect', { download: '', not: true }),
  ],
  'An expected server error': [press('Break'), step('expect', { sent: { url: '/api/broken', status: 500 } }), get('/api/broken', { status: 500 })],
  'In version 1, hidden text, part of a number and a server error still pass': [
    press('Break'), said('[fine]'), holds('#toasts', { text: 'Gone' }), holds('#total', { text: '20' }), fill('Title', '{{user}}{{x}}'), holds({ label: 'Title' }, { value: '{{user}}{{x}}' }), holds('#status', { text: '' }),
  ],
};

/** Each with the cause that both must give. */
// prettier-ignore
export const FAILING: Record<string, [object[], RegExp]> = {
  'Hidden text': [[briefly(holds('#toasts', { text: 'Gone' }))], /Its text is ""/],
  'Faded text': [[briefly(holds({ text: 'Faded' }, { visible: true }))], /Its text is hidden/],
  'Folded text': [[briefly(holds('#folded p', { text: 'Folded' }))], /not visible/],
  'Part of a number': [[briefly(holds('#total', { text: 'Total: 120' }))], /Its text is "Total: 120.50/],
  'Part of a number in a target': [[briefly(holds({ text: '1 item' }, { count: 1 }))], /part of a longer number/],
  'In version 1 too, an empty text means empty': [[heading, briefly(holds('#total', { text: '' }))], /Its text is "Total/],
  'The wrong order': [[briefly(holds('li', { texts: ['Fig', 'Pear', 'Pear'] }))], /"Pear", "Pear tart", "Fig 10"/],
  'The wrong place': [[heading, briefly(holds(pad, { above: { css: 'h1' } }))], /Its box is x 600/],
  'An unexpected server error': [[press('Break'), said('[fine]')], /answered 500 to GET \/api\/broken/],
  'A faked success': [[intercept({ status: 200 }), press('Save'), holds('#status', { text: 'Failed' })], /never succeed/],
  'Mail of an earlier check': [[briefly(step('mail', { to: 'bo@example.com' }))], /has sent no mail/],
  'One mail for two steps': [[invites, step('mail', { to: 'bo@example.com' }), briefly(step('mail', { to: 'bo@example.com' }))], /none that is new/],
  'The wrong reply': [[get('/api/me', { status: 200 })], /not 200.*answered 401/],
  'Another server': [[get('https://quotes.invalid/', { status: 200 })], /is not the app/],
  'The wrong file': [[link('Export'), briefly(step('expect', { download: 'notes.csv', text: 'Milk,2' }))], /content of notes.csv/],
  'An unknown placeholder': [[holds('h1', { text: '{{titel}}' })], /{{titel}} is not a placeholder/],
  'Only what is absent': [[holds({ text: 'Error' }, { visible: true, not: true })], /empty page/],
};
