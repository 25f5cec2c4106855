import type { Step, Target } from '#shared/steps';
import type { TargetFinder } from './target-finder';

export type Sighting =
  /** A press of a button or key, which may not amount to a step. */
  | { kind: 'touch' }
  | { kind: 'step'; step: Step; isPassword?: boolean }
  | { kind: 'invalid'; target: Target; message: string };

export type Observation = Sighting & { atMs: number; frameUrl?: string };

interface InputReaders {
  keyPressOf: (element: Element, event: KeyboardEvent) => string | undefined;
  hoverOwnerOf: (element: Element) => Element | undefined;
}

/** Reports input to the page, from a world that the page cannot reach. */
export function observe(
  send: (json: string) => void,
  finder: TargetFinder,
  watchesInput: boolean,
  { keyPressOf, hoverOwnerOf }: InputReaders,
): void {
  const CONTROLS = 'a[href],button,input,select,textarea,summary,label,[role],[onclick],[tabindex]';
  const NOT_CLICKED = 'select,option,input:is([type=checkbox],[type=radio],[type=file])';
  const frameUrl = window === top ? undefined : location.href;
  const report = (sighting: Sighting): void =>
    send(JSON.stringify({ ...sighting, frameUrl, atMs: Date.now() }));
  const targetOf = (element: Element): Target => finder.find(element)[0] ?? {};
  const passwords = new WeakSet<Element>();

  function on<Type extends keyof WindowEventMap>(
    type: Type,
    listener: (element: Element, event: WindowEventMap[Type]) => void,
  ): void {
    const handle = (event: WindowEventMap[Type]): void => {
      const [element] = event.composedPath();
      if (event.isTrusted && element instanceof Element) listener(element, event);
    };
    addEventListener(type, handle, { capture: true, passive: true });
  }

  function reportClick(action: 'click' | 'double_click' | 'right_click', element: Element): void {
    const control = element.closest(CONTROLS);
    const subject =
      control?.matches('[role],[tabindex]') && control.childElementCount > 3 ? element : (control ?? element);
    const isReportedAsInput =
      subject.matches(NOT_CLICKED) || (subject instanceof HTMLLabelElement && subject.control);
    if (action !== 'click' || !isReportedAsInput)
      report({ kind: 'step', step: { action, target: targetOf(subject) } });
  }

  function inputStep(element: Element): Step {
    const target = targetOf(element);
    if (element instanceof HTMLSelectElement) {
      return { action: 'select', target, option: element.selectedOptions[0]?.label ?? '' };
    }
    const field = element as Partial<HTMLInputElement>;
    if (field.type === 'checkbox' || field.type === 'radio')
      return { action: field.checked ? 'check' : 'uncheck', target };
    if (field.files) return { action: 'upload', target, files: [...field.files].map((file) => file.name) };
    return { action: 'fill', target, text: field.value ?? element.textContent };
  }

  on('invalid', (element, event) => {
    // checkValidity() fires this too. The bubble shows only at the field that then has the focus.
    setTimeout(() => {
      if (event.defaultPrevented || !element.matches(':focus')) return;
      const message = (element as HTMLInputElement).validationMessage;
      report({ kind: 'invalid', target: targetOf(element), message });
    });
  });
  if (!watchesInput) return;

  on('pointerdown', () => report({ kind: 'touch' }));
  on('mousedown', (element, { detail }) => {
    const owner = detail === 1 && hoverOwnerOf(element);
    if (owner) report({ kind: 'step', step: { action: 'hover', target: targetOf(owner) } });
  });
  let dragged: Target | undefined;
  on('dragstart', (element) => (dragged = targetOf(element)));
  on('dragend', () => (dragged = undefined));
  on(
    'drop',
    (element) =>
      dragged && report({ kind: 'step', step: { action: 'drag', target: dragged, to: targetOf(element) } }),
  );
  // A click with no count comes from a key or a label, which is reported itself. The second is a double click.
  on('click', (element, { detail }) => (detail === 1 || detail > 2) && reportClick('click', element));
  on('dblclick', (element) => reportClick('double_click', element));
  on('contextmenu', (element) => reportClick('right_click', element));
  on('keydown', (element, event) => {
    const key = keyPressOf(element, event);
    if (key) report({ kind: 'step', step: { action: 'press', key } });
    else if (!/^(Shift|Control|Alt|Meta)$/.test(event.key)) report({ kind: 'touch' });
  });
  // A password stays one when the page's "show" button turns its field into text.
  new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) if (oldValue === 'password') passwords.add(target as Element);
  }).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
  on('input', (element) => {
    const isPassword = passwords.has(element) || element.matches('[type=password],[autocomplete*=password]');
    report({ kind: 'step', step: inputStep(element), isPassword });
  });
}
