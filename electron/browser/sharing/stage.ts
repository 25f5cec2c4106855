import { setTimeout as sleep } from 'node:timers/promises';
import type { MouseInputEvent } from 'electron';
import type { Box } from '#shared/browser';
import { Emitter } from '../../support/emitter';
import { captureView } from '../pictures/capture';
import type { Slot } from '../tabs/placement';
import type { Tab } from '../tabs/tab';
import type { TabSet } from '../tabs/tab-set';
import { PointerLayer } from './pointer-layer';

/** The pointer travels for this share of the pace, and rests on the target for the remainder. */
const TRAVEL_SHARE = 0.6;
const STILL_QUALITY = 92;

export interface PaneView {
  slot: Slot;
  /** Something of the app's own lies over the page, so the pane shows a still picture of it. */
  covered: boolean;
}

/** Puts the active tab in the pane, with the agent's pointer over it while steps run. */
export class Stage {
  readonly changed = new Emitter();
  /** The user pressed a mouse button over the pointer layer. */
  readonly touched = new Emitter();
  /** The page had the keyboard when it left the pane. */
  readonly lostKeyboard = new Emitter();
  /** The shared tabs, unless a replay is being watched. */
  tabs?: TabSet;
  caption?: string;
  readonly #paceMs: () => number;
  #subscription?: Disposable;
  #pane?: PaneView;
  #shown?: Tab;
  #layer?: PointerLayer;
  #acceptsInput = true;
  #wantsKeyboard = false;

  constructor(paceMs: () => number) {
    this.#paceMs = paceMs;
  }

  get isWatched(): boolean {
    return this.#pane !== undefined && this.#paceMs() > 0;
  }

  present(tabs: TabSet | undefined, { acceptsInput }: { acceptsInput: boolean }): void {
    this.#subscription?.[Symbol.dispose]();
    this.#subscription = tabs?.changed.on(() => this.#arrange());
    this.tabs = tabs;
    this.#acceptsInput = acceptsInput;
    this.#arrange();
  }

  /** Undefined while nobody can see the pane. */
  place(pane: PaneView | undefined): void {
    this.#pane = pane;
    this.#arrange();
  }

  /** Undefined when no step is running. */
  announce(caption: string | undefined): void {
    this.caption = caption;
    this.#arrange();
    if (caption !== undefined) this.#layer?.draw({ travelMs: 0 });
  }

  async point(box: Box | undefined, signal: AbortSignal): Promise<void> {
    const scale = this.#shown?.placement.scale ?? 1;
    const drawn = box && {
      x: box.x * scale,
      y: box.y * scale,
      width: box.width * scale,
      height: box.height * scale,
    };
    this.#layer?.draw({ box: drawn, travelMs: this.#paceMs() * TRAVEL_SHARE });
    await sleep(this.#paceMs(), undefined, { signal });
  }

  /** A data URL of the active tab's picture. */
  async still(): Promise<string | undefined> {
    const tab = this.tabs?.active;
    const jpeg = tab && (await captureView(tab))?.toJPEG(STILL_QUALITY);
    return jpeg && `data:image/jpeg;base64,${jpeg.toString('base64')}`;
  }

  /** Gives the page the keyboard, as soon as it is in the pane. */
  focus(): void {
    this.#wantsKeyboard = this.#acceptsInput && !this.tabs?.dialogs.current;
    this.#arrange();
  }

  [Symbol.dispose](): void {
    this.present(undefined, { acceptsInput: false });
    this.#layer?.[Symbol.dispose]();
  }

  #arrange(): void {
    const slot = this.#pane?.slot;
    const tab = slot && !this.#pane?.covered ? this.tabs?.active : undefined;
    if (this.#shown && this.#shown !== tab && !this.#shown.isClosed) {
      if (this.#shown.contents.isFocused()) this.lostKeyboard.emit();
      this.#shown.placement.show(undefined);
    }
    this.#shown = tab;
    tab?.placement.show(slot);
    if (this.#wantsKeyboard) tab?.contents.focus();
    if (tab || !slot || this.tabs?.dialogs.current) this.#wantsKeyboard = false;

    if (tab && slot && this.caption !== undefined) {
      this.#layer ??= new PointerLayer((event) => this.#onMouse(event));
      this.#layer.cover(slot.window, tab.view.getBounds());
    } else this.#layer?.hide();
    this.changed.emit();
  }

  #onMouse({ type, x, y, button, clickCount }: MouseInputEvent): void {
    const tab = this.#shown;
    if (!this.#acceptsInput || !tab || type !== 'mouseDown') return;
    // Not from inside the layer's own event, since this removes the layer.
    setImmediate(() => {
      this.touched.emit();
      if (tab.isClosed) return;
      tab.contents.focus();
      for (const half of ['mouseDown', 'mouseUp'] as const)
        tab.contents.sendInputEvent({ type: half, x, y, button, clickCount });
    });
  }
}
