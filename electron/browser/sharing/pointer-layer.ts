import { type BaseWindow, type MouseInputEvent, WebContentsView } from 'electron';
import type { Box } from '#shared/browser';
import { drawPointer, type PointerScene } from '../in-page/pointer';
import { ignore } from '../portable/time';
import html from './pointer.html?raw';

/** A clear view over the page, for the pointer and the outline. The page knows nothing of it. */
export class PointerLayer {
  readonly #view = new WebContentsView({
    webPreferences: { partition: 'pointer', sandbox: true, focusOnNavigation: false },
  });
  readonly #contents = this.#view.webContents;
  readonly #loaded = this.#contents.loadURL(`data:text/html,${encodeURIComponent(html)}`).catch(ignore);
  #window?: BaseWindow;

  /** A view cannot let the mouse through, so `onMouse` gets what was meant for the page. */
  constructor(onMouse: (event: MouseInputEvent) => void) {
    this.#view.setBackgroundColor('#00000000');
    this.#contents.on('before-mouse-event', (_event, mouse) => onMouse(mouse));
  }

  cover(window: BaseWindow, box: Box): void {
    // Adding a view again brings it to the top.
    if (window.contentView.children.at(-1) !== this.#view) window.contentView.addChildView(this.#view);
    this.#window = window;
    this.#view.setBounds(box);
  }

  hide(): void {
    if (this.#window && !this.#window.isDestroyed()) this.#window.contentView.removeChildView(this.#view);
    this.#window = undefined;
  }

  draw(scene: PointerScene): void {
    const script = `(${drawPointer.toString()})(${JSON.stringify(scene)})`;
    this.#loaded.then(() => this.#contents.executeJavaScript(script)).catch(ignore);
  }

  [Symbol.dispose](): void {
    this.hide();
    if (!this.#contents.isDestroyed()) this.#contents.close();
  }
}
