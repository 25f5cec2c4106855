export const PICTURE_SCHEME = 'relevo-picture';

/** The model service's limit once a request holds over 20 images. History is never edited, so it always binds. */
export const MAX_PICTURE_SIDE_PX = 2000;

export type PictureType = 'image/png' | 'image/jpeg';

export interface Picture {
  bytes: Uint8Array;
  type: PictureType;
}

/** Where the window loads a stored picture from. */
export function pictureUrl(id: string): string {
  return `${PICTURE_SCHEME}://store/${id}`;
}
