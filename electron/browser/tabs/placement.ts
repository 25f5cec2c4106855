import { BaseWindow, type WebContentsView } from 'electron';
import { type Box, DESKTOP_SIZE, type Size } from '#shared/browser';
import type { Devtools } from './devtools';

/** Each action waits for a few frames, so a fast screen's rate makes steps quicker. */
const OFFSCREEN_FRAMES_PER_SECOND = 120;

export interface Slot {
  window: BaseWindow;
  box: Box;
}

/** Where a tab's view is and how large its page. Out of sight it waits in a window that is never shown. */
export class Placement {
  /** The page's size in its own pixels. */
  size: Size = DESKTOP_SIZE;
  /** Below 1 while a page that is larger than its slot is shrunk to fit. */
  scale = 1;
  readonly #view: WebContentsView;
  readonly #devtools: Devtools;
  readonly #offscreen: boolean;
  readonly #backstage = new BaseWindow({
    show: false,
    frame: false,
    focusable: false,
    skipTaskbar: true,
    enableLargerThanScreen: true,
    ...DESKTOP_SIZE,
  });
  #parent?: BaseWindow;
  #slot?: Slot;
  #viewport?: Size;
  #isPixelRatioPinned = false;
  #applied = '';

  constructor(view: WebContentsView, devtools: Devtools, offscreen: boolean) {
    this.#view = view;
    this.#devtools = devtools;
    this.#offscreen = offscreen;
    view.webContents.on('did-navigate', () => this.#emulate());
  }

  get isShown(): boolean {
    return this.#slot !== undefined;
  }

  show(slot: Slot | undefined): void {
    this.#slot = slot;
    this.#layOut();
  }

  /** With no viewport, the page takes the size of its slot. */
  resize(viewport: Size | undefined): void {
    this.#viewport = viewport;
    this.#layOut();
  }

  /** While pinned, a page with a viewport is drawn with one pixel for each of its own, whatever the screen. */
  pinPixelRatio(isPinned: boolean): void {
    this.#isPixelRatioPinned = isPinned;
    this.#layOut();
  }

  /** A new DevTools session knows nothing of the last one's overrides. */
  restore(): void {
    this.#applied = '';
    this.keepDrawing();
    if (this.#offscreen) {
      // Otherwise every frame is copied into this process, where nobody looks at it. Captures still work.
      this.#view.webContents.stopPainting();
      this.#view.webContents.setFrameRate(OFFSCREEN_FRAMES_PER_SECOND);
    }
    this.#layOut();
  }

  /** A screencast, however small, keeps a view that nobody sees drawing frames. A new one asks for a frame at once. */
  keepDrawing(): void {
    if (this.#offscreen) return;
    this.#devtools.post('Page.stopScreencast');
    this.#devtools.post('Page.startScreencast', { maxWidth: 1, maxHeight: 1 });
  }

  [Symbol.dispose](): void {
    if (this.#parent && !this.#parent.isDestroyed()) this.#parent.contentView.removeChildView(this.#view);
    if (!this.#backstage.isDestroyed()) this.#backstage.destroy();
  }

  #layOut(): void {
    const parent = this.#slot?.window ?? this.#backstage;
    if (parent.isDestroyed() || this.#devtools.isClosed) return;
    const { width, height } = this.#viewport ?? this.#slot?.box ?? this.size;
    const room = this.#slot?.box ?? { x: 0, y: 0, width, height };
    this.size = { width, height };
    this.scale = Math.min(1, room.width / width, room.height / height);
    const drawn = { width: Math.round(width * this.scale), height: Math.round(height * this.scale) };

    if (parent === this.#backstage) parent.setContentSize(width, height);
    if (parent !== this.#parent) parent.contentView.addChildView(this.#view);
    this.#parent = parent;
    this.#view.setBounds({ x: room.x + Math.floor((room.width - drawn.width) / 2), y: room.y, ...drawn });
    this.#emulate();
  }

  #emulate(): void {
    if (!this.#devtools.hasRenderer) return;
    const isFixed = this.#offscreen || this.#viewport !== undefined;
    const metrics = {
      ...this.size,
      scale: this.scale,
      deviceScaleFactor: this.#isPixelRatioPinned ? 1 : 0,
      mobile: false,
      dontSetVisibleSize: !this.#offscreen,
    };
    const wanted = isFixed ? JSON.stringify(metrics) : '';
    if (wanted === this.#applied) return;
    this.#applied = wanted;
    if (isFixed) this.#devtools.post('Emulation.setDeviceMetricsOverride', metrics);
    else this.#devtools.post('Emulation.clearDeviceMetricsOverride');
  }
}
