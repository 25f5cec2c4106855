import { type NativeImage, nativeImage } from 'electron';
import { MAX_PICTURE_SIDE_PX, type Picture } from '#shared/pictures';
import { redraw } from '../in-page/drawing';
import { inScratchPage } from './scratch-page';

/** Every later request carries the picture again, and a request has a size limit. */
const MAX_PNG_BYTES = 400_000;
const MAX_SOURCE_MB = 30;
const JPEG_QUALITY = 80;

export function shrink(image: NativeImage, maxSidePx: number): NativeImage {
  const { width, height } = image.getSize();
  const scale = maxSidePx / Math.max(width, height);
  if (scale >= 1) return image;
  const side = (px: number): number => Math.max(1, Math.round(px * scale));
  return image.resize({ width: side(width), height: side(height), quality: 'good' });
}

export function toPicture(image: NativeImage): Picture {
  const fitted = shrink(image, MAX_PICTURE_SIDE_PX);
  const png = fitted.toPNG();
  return png.length <= MAX_PNG_BYTES
    ? { bytes: png, type: 'image/png' }
    : { bytes: fitted.toJPEG(JPEG_QUALITY), type: 'image/jpeg' };
}

/** Any PNG, JPEG, GIF or WebP as a picture that the model service accepts. It is decoded in a sandbox. */
export async function fitPicture(bytes: Uint8Array): Promise<Picture> {
  if (bytes.length > MAX_SOURCE_MB * 1024 ** 2)
    throw new Error(`The image is over the limit of ${MAX_SOURCE_MB} MB.`);
  const base64 = Buffer.from(bytes).toString('base64');
  const dataUrl = await inScratchPage(redraw, { base64, maxSidePx: MAX_PICTURE_SIDE_PX });
  if (!dataUrl) throw new Error('The image is corrupt, or is not a PNG, JPEG, GIF or WebP.');
  return toPicture(nativeImage.createFromDataURL(dataUrl));
}
