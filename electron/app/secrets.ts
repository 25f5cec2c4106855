import type { Vault } from '../storage/vault';

/** For a machine with no vault, such as CI. */
const VARIABLE_PREFIX = 'RELEVO_SECRET_';
/** Hiding a shorter value would garble ordinary text. */
const MIN_REDACTED_LENGTH = 4;

export type SecretStore = Pick<Vault, 'secrets' | 'setSecret' | 'hasKeyring'>;

/** The values that the user gives the app, and that the model never sees. */
export class Secrets {
  readonly #vault: SecretStore;
  readonly #projectId: string;

  constructor(vault: SecretStore, projectId: string) {
    this.#vault = vault;
    this.#projectId = projectId;
  }

  get hasKeyring(): boolean {
    return this.#vault.hasKeyring;
  }

  all(): Record<string, string> {
    const fromEnvironment = Object.entries(process.env)
      .filter(([name]) => name.startsWith(VARIABLE_PREFIX))
      .map(([name, value = '']) => [name.slice(VARIABLE_PREFIX.length), value] as const);
    return { ...this.#vault.secrets(this.#projectId), ...Object.fromEntries(fromEnvironment) };
  }

  set(name: string, value: string | undefined): void {
    this.#vault.setSecret(this.#projectId, name, value);
  }

  valueOf(name: string): string {
    const values = this.all();
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value !== undefined) return value;
    throw new Error(
      `The secret ${name} has no value. The user sets it under Secrets in the Features pane, or as ${VARIABLE_PREFIX}${name}.`,
    );
  }

  /** Gives a function that puts a secret's placeholder wherever its value shows. */
  redactor(): (text: string) => string {
    const longestFirst = Object.entries(this.all())
      .filter(([, value]) => value.length >= MIN_REDACTED_LENGTH)
      .sort(([, a], [, b]) => b.length - a.length);
    return (text) =>
      longestFirst.reduce((clean, [name, value]) => {
        const spellings = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
        return spellings.reduce((rest, spelling) => rest.replaceAll(spelling, `{{env.${name}}}`), clean);
      }, text);
  }
}
