/** Gives a function that scrolls the page, and every box in it, back to where they are now. */
export function rememberScrolling(): () => void {
  const within = (scope: ParentNode): Element[] =>
    [...scope.querySelectorAll('*')].flatMap((one) => [
      one,
      ...(one.shadowRoot ? within(one.shadowRoot) : []),
    ]);
  const places = within(document).map((box) => ({ box, left: box.scrollLeft, top: box.scrollTop }));
  return () => {
    for (const { box, left, top } of places) {
      if (box.scrollLeft !== left || box.scrollTop !== top) box.scrollTo({ left, top, behavior: 'instant' });
    }
  };
}
