import { nativeImage } from 'electron';
import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';
import type { Picture } from '#shared/pictures';
import { toPicture } from '../pictures/fit-picture';

export interface Difference {
  /** The share of pixels that differ. Pictures of two sizes differ wholly. */
  share: number;
  summary: string;
  draw(): Buffer;
}

/** The picture in the top left corner of a clear one of this size. */
function padded(picture: PNG, size: { width: number; height: number }): Buffer {
  const canvas = new PNG({ ...size, fill: true });
  PNG.bitblt(picture, canvas, 0, 0, picture.width, picture.height, 0, 0);
  return canvas.data;
}

function decode(bytes: Buffer, file: string): PNG {
  try {
    return PNG.sync.read(bytes);
  } catch {
    throw new Error(`The baseline ${file} is not a PNG. Restore it, or delete it to take a new one.`);
  }
}

export function comparePictures(before: Buffer, after: Buffer, file: string): Difference {
  const [old, now] = [decode(before, file), decode(after, file)];
  const size = { width: Math.max(old.width, now.width), height: Math.max(old.height, now.height) };
  const drawn = new PNG(size);
  const pixels = pixelmatch(padded(old, size), padded(now, size), drawn.data, size.width, size.height, {
    checkerboard: false,
  });
  const draw = (): Buffer => PNG.sync.write(drawn);
  if (old.width !== now.width || old.height !== now.height) {
    return {
      share: 1,
      summary: `It was ${old.width}×${old.height} and is now ${now.width}×${now.height}.`,
      draw,
    };
  }
  const share = pixels / (size.width * size.height);
  return {
    share,
    summary: `${pixels.toLocaleString('en')} pixels differ (${Number((share * 100).toPrecision(2))}%).`,
    draw,
  };
}

/** A whole page can be larger than the model service takes. */
export const forModel = (png: Uint8Array): Picture =>
  toPicture(nativeImage.createFromBuffer(Buffer.from(png)));
