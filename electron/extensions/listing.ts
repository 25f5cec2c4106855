const MAX_DESCRIPTION_CHARS = 1024;
const MIN_DESCRIPTION_CHARS = 30;

/** Text from a server or a skill, made fit for one line of a notice, which it must not be able to end. */
export function oneLine(text: string, maxChars = Infinity): string {
  const line = text
    .replaceAll(/\s+/g, ' ')
    .replaceAll(/<(?=\/?relevo)/gi, '‹')
    .trim();
  return line.length > maxChars ? `${line.slice(0, maxChars - 1).toWellFormed()}…` : line;
}

/** A line for each item within `maxChars`. As the items grow many their descriptions shorten, and then go. */
export function listing(
  items: { name: string; title?: string; description: string }[],
  maxChars: number,
): string {
  const linesWith = (chars: number): string =>
    items
      .map(({ name, title = name, description }) => `- ${oneLine(title)}: ${oneLine(description, chars)}`)
      .join('\n');
  for (let chars = MAX_DESCRIPTION_CHARS; chars >= MIN_DESCRIPTION_CHARS; chars = Math.floor(chars * 0.7)) {
    const lines = linesWith(chars);
    if (lines.length <= maxChars) return lines;
  }
  return oneLine(items.map(({ name }) => name).join(', '), maxChars);
}
