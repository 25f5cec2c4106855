import type { Picture } from '#shared/pictures';
import type { PictureStore } from '../storage/picture-store';

export type Pictures = Pick<PictureStore, 'load'>;

const UNSEEN =
  '[A picture is left out here, because you cannot see pictures. Read a page with the snapshot step, and never guess what a picture shows.]';

/** A picture's data, or the words that stand in its place. */
export function pictureOrText(
  id: string,
  pictures: Pictures,
  vision: boolean,
): { type: Picture['type']; base64: string } | string {
  if (!vision) return UNSEEN;
  const picture = pictures.load(id);
  if (!picture) return '[This picture is no longer stored.]';
  return { type: picture.type, base64: Buffer.from(picture.bytes).toString('base64') };
}
