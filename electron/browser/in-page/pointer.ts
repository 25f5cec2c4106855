import type { Box } from '#shared/browser';

export interface PointerScene {
  box?: Box;
  travelMs: number;
}

/** Runs in sharing/pointer.html. */
export function drawPointer({ box, travelMs }: PointerScene): void {
  const [outline, pointer] = ['outline', 'pointer'].map((id) => document.getElementById(id));
  if (!outline || !pointer) return;
  outline.hidden = !box;
  if (!box) return;
  outline.style.cssText = `left: ${box.x}px; top: ${box.y}px; width: ${box.width}px; height: ${box.height}px`;
  pointer.style.cssText = `--travel: ${travelMs}ms; left: ${box.x + box.width / 2}px; top: ${box.y + box.height / 2}px`;
}
