import tokens from '../tokens.css?raw';
import report from './report.css?raw';

const PAGE = `
body { max-width: 960px; margin: 0 auto; padding: var(--space-5); background: var(--bg); color: var(--fg); font: 14px / 1.5 var(--font-sans) }
h1 { margin: 0 }
h2 { margin: 0 0 var(--space-4); color: var(--fg-muted); font: inherit }`;

/** For the report as a page of its own. */
export const REPORT_PAGE_STYLES = tokens + report + PAGE;
