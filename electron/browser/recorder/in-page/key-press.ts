/** The key as a `press` step names it. Undefined for typing and the like, which shows as the field's new value. */
export function keyPressOf(element: Element, event: KeyboardEvent): string | undefined {
  const { key, shiftKey, ctrlKey, metaKey, altKey, isComposing } = event;
  if (isComposing || /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/.test(key))
    return undefined;
  const isField =
    element.matches('textarea,select,input:not([type=button],[type=submit],[type=reset])') ||
    (element as HTMLElement).isContentEditable;
  const isShortcut = (ctrlKey || metaKey) && !altKey && /^[^acvxyz]$/i.test(key);
  const movesInList =
    /^Arrow(Up|Down)$/.test(key) && element.matches('input:is([role=combobox],[aria-autocomplete])');
  if (isField && !isShortcut && !movesInList && !/^(Enter|Escape|Tab)$/.test(key)) return undefined;
  const name = key === ' ' ? 'Space' : key;
  const held = [
    (ctrlKey || metaKey) && 'ControlOrMeta',
    altKey && 'Alt',
    shiftKey && (name.length > 1 || isShortcut) && 'Shift',
  ];
  return [...held.filter(Boolean), name].join('+');
}
