/** Shortens `text` to `maxChars`, keeping its head and its tail. `advice` says where to find the rest. */
export function clip(text: string, maxChars: number, advice = ''): string {
  if (text.length <= maxChars) return text;
  const marker = (leftOut: number): string =>
    `\n[… ${leftOut} characters left out.${advice && ` ${advice}`}]\n`;
  const room = Math.max(0, maxChars - marker(text.length).length);
  // The end of an output usually holds its verdict, so the tail gets the larger share.
  const headChars = Math.floor(room * 0.4);
  const head = text.slice(0, headChars).replace(/\n[^\n]{0,200}$/, '');
  const tail = text.slice(text.length - (room - headChars)).replace(/^[^\n]{0,200}\n/, '');
  return (head + marker(text.length - head.length - tail.length) + tail).toWellFormed();
}
