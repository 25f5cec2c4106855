/** A typed event. Every listener is handed back as a Disposable, so that it has an owner. */
export class Emitter<Value = void> {
  readonly #listeners = new Set<(value: Value) => void>();

  on(listener: (value: Value) => void): Disposable {
    this.#listeners.add(listener);
    return { [Symbol.dispose]: () => this.#listeners.delete(listener) };
  }

  emit(value: Value): void {
    for (const listener of this.#listeners) listener(value);
  }
}
