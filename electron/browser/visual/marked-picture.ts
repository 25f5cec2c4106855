import { nativeImage } from 'electron';
import type { Box } from '#shared/browser';
import type { Picture } from '#shared/pictures';
import { captureViewport } from '../pictures/capture';
import { toPicture } from '../pictures/fit-picture';
import type { Tab } from '../tabs/tab';

const SURROUNDINGS_PX = { x: 160, y: 70 };
const MARK = { gapPx: 5, linePx: 3, bgra: Buffer.from([0x60, 0x10, 0xff, 0xff]) };

function grownWithin(box: Box, by: { x: number; y: number }, { width, height }: Omit<Box, 'x' | 'y'>): Box {
  const clamp = (px: number, most: number): number => Math.round(Math.min(Math.max(px, 0), most));
  const [x, y] = [clamp(box.x - by.x, width - 1), clamp(box.y - by.y, height - 1)];
  const [right, bottom] = [clamp(box.x + box.width + by.x, width), clamp(box.y + box.height + by.y, height)];
  return { x, y, width: Math.max(1, right - x), height: Math.max(1, bottom - y) };
}

/** The part of the window around `box`, with the box outlined. The mark is drawn on the picture, not in the page. */
export async function markedPicture(tab: Tab, box: Box): Promise<Picture> {
  const size = tab.placement.size;
  const image = nativeImage.createFromBuffer(Buffer.from((await captureViewport(tab)).bytes)).resize(size);
  const pixels = image.toBitmap();
  const { x, y, width, height } = grownWithin(box, { x: MARK.gapPx, y: MARK.gapPx }, size);
  const paint = (row: number, from: number, to: number): void =>
    void pixels.fill(MARK.bgra, (row * size.width + x + from) * 4, (row * size.width + x + to) * 4);
  const side = Math.min(MARK.linePx, width);
  for (let row = y; row < y + height; row++) {
    const isEdge = row < y + MARK.linePx || row >= y + height - MARK.linePx;
    paint(row, 0, isEdge ? width : side);
    paint(row, width - side, width);
  }
  return toPicture(nativeImage.createFromBitmap(pixels, size).crop(grownWithin(box, SURROUNDINGS_PX, size)));
}
