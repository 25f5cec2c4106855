// The system's clipboard is the user's and outlasts a replay, so steps read only what the page itself has copied.
// These run in the page, so each stands alone.

export interface Copy {
  text: string;
  atMs: number;
}

export function trackCopies(): void {
  function keep(text: string): void {
    const value: Copy = { text, atMs: performance.timeOrigin + performance.now() };
    Object.defineProperty(window, Symbol.for('relevo.copy'), { value, configurable: true });
  }

  function selectedText(): string {
    const field = document.activeElement;
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement))
      return String(getSelection());
    if (field.type === 'password') return '';
    return field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? undefined);
  }

  for (const type of ['copy', 'cut']) addEventListener(type, () => keep(selectedText()), true);
  const { setData } = DataTransfer.prototype as {
    setData: (this: DataTransfer, format: string, data: string) => void;
  };
  DataTransfer.prototype.setData = function (format, data) {
    setData.call(this, format, data);
    if (window.event instanceof ClipboardEvent && /^text(\/plain)?$/i.test(format)) keep(data);
  };

  // A page that is not a secure context has no clipboard object.
  const clipboard = navigator.clipboard as Clipboard | undefined;
  if (!clipboard) return;
  const [writeText, write] = [clipboard.writeText.bind(clipboard), clipboard.write.bind(clipboard)];
  clipboard.writeText = (text) => writeText(text).then(() => keep(String(text as unknown)));
  clipboard.write = async (items) => {
    await write(items);
    const item = items.find(({ types }) => types.includes('text/plain'));
    keep(item ? await (await item.getType('text/plain')).text() : '');
  };
}

export function readCopy(): Copy | undefined {
  return Reflect.get(window, Symbol.for('relevo.copy')) as Copy | undefined;
}
