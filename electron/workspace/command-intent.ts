// The user may act while a command runs. A change is put down to the command only if its text could have made it.
import { STASH } from './git/refs';

const withGit = (subcommands: string): RegExp =>
  new RegExp(String.raw`\bgit\b(\s+-\S+(\s+[^-\s]\S*)?)*\s+(${subcommands})\b`);

const CHANGES_STASH = withGit(String.raw`stash(?!\s+(list|show))|update-ref|reflog|init`);
const CHANGES_TAGS = withGit('tag|fetch|pull|update-ref|filter-\\w+|init');
const CHANGES_BRANCHES = withGit(
  String.raw`branch\s+(?!-[arv]+\b|--(list|show-current))\S+|commit|merge|rebase|reset|revert|cherry-pick|pull|am|switch|checkout|worktree|update-ref|filter-\w+|notes|init`,
);
const CLEANS_IGNORED = withGit(String.raw`clean\b[^;&|]*\s-\w*[xX]\w*`);

export function mayChangeRef(command: string, name: string): boolean {
  if (name === STASH) return CHANGES_STASH.test(command);
  return (name.startsWith('refs/tags/') ? CHANGES_TAGS : CHANGES_BRANCHES).test(command);
}

export function mayRewrite(command: string, fileName: string): boolean {
  return new RegExp(
    String.raw`(>|\b(cp|mv|tee|rm|truncate|sed\s+-i)\b[^;&|]*)\s*\S*${RegExp.escape(fileName)}(?![\w.-])`,
  ).test(command);
}

export const cleansIgnoredFiles = (command: string): boolean => CLEANS_IGNORED.test(command);
