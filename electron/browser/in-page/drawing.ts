/** Decodes an image and gives it back as a PNG data URL no larger than `maxSidePx`, or nothing if it is corrupt. */
export async function redraw({
  base64,
  maxSidePx,
}: {
  base64: string;
  maxSidePx: number;
}): Promise<string | undefined> {
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes])).catch(() => undefined);
  if (!image) return undefined;
  const scale = Math.min(1, maxSidePx / Math.max(image.width, image.height));
  const canvas = document.createElement('canvas');
  canvas.width = Math.max(1, Math.round(image.width * scale));
  canvas.height = Math.max(1, Math.round(image.height * scale));
  const context = canvas.getContext('2d');
  if (context) context.imageSmoothingQuality = 'high';
  context?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

export interface DialogScene {
  /** A data URL of the page behind the dialog. */
  page?: string;
  width: number;
  height: number;
  title: string;
  message: string;
  field?: string;
  buttons: string[];
}

/** A dialog is no part of the page, so a screenshot has it drawn in. Gives a PNG data URL. */
export async function drawDialog({
  page,
  width,
  height,
  title,
  message,
  field,
  buttons,
}: DialogScene): Promise<string> {
  const add = (parent: Element, style: string, text = ''): HTMLElement => {
    const element = Object.assign(document.createElement('div'), { textContent: text });
    element.style.cssText = style;
    return parent.appendChild(element);
  };
  const backdrop = `linear-gradient(#0006, #0006), url("${page ?? ''}") 0 0 / 100% 100%, #fff`;
  const scene = add(
    document.body,
    `height: ${height}px; background: ${backdrop}; font: 15px/1.4 sans-serif; display: flow-root`,
  );
  const card = add(
    scene,
    'margin: 32px auto; max-width: min(420px, 80%); padding: 20px; border-radius: 10px; background: #fff',
  );
  add(card, 'font-weight: bold', title);
  add(
    card,
    'margin: 12px 0; max-height: 300px; overflow: hidden; white-space: pre-wrap; overflow-wrap: anywhere',
    message,
  );
  if (field !== undefined)
    add(card, 'margin-bottom: 12px; padding: 6px; min-height: 21px; border: 1px solid #888', field);
  const row = add(card, 'display: flex; gap: 8px; justify-content: end');
  for (const label of buttons)
    add(row, 'padding: 6px 16px; border: 1px solid #888; border-radius: 6px', label);

  const markup = new XMLSerializer().serializeToString(scene).replaceAll(/[^\P{Cc}\n\t]/gu, '');
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><foreignObject width="100%" height="100%">${markup}</foreignObject></svg>`;
  const image = new Image();
  await new Promise((onload, onerror) => {
    Object.assign(image, {
      onload,
      onerror,
      src: `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}`,
    });
  });
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d')?.drawImage(image, 0, 0);
  return canvas.toDataURL();
}
