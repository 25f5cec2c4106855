import { styleText } from 'node:util';

type Style = 'dim' | 'bold' | 'red' | 'green' | 'yellow';

/** Text from a model, a page or a file must not be able to drive the user's terminal. */
const inert = (text: string): string => text.replaceAll(/[^\P{Cc}\n\t]/gu, '');

/** A command's standard output: text for a person or, with `--json`, JSON Lines and nothing else. */
export class Output {
  readonly isJson: boolean;
  #isMidLine = false;

  constructor(isJson: boolean) {
    this.isJson = isJson;
  }

  json(value: object): void {
    if (this.isJson) process.stdout.write(`${JSON.stringify(value)}\n`);
  }

  /** Part of a line, as it streams in. */
  write(text: string, style?: Style): void {
    if (this.isJson || !text) return;
    process.stdout.write(style ? styleText(style, inert(text)) : inert(text));
    this.#isMidLine = !text.endsWith('\n');
  }

  endLine(): void {
    if (this.#isMidLine) this.write('\n');
  }

  line(text: string, style?: Style): void {
    this.endLine();
    this.write(text, style);
    this.write('\n');
  }

  /** To standard error, with or without `--json`. */
  problem(text: string): void {
    this.endLine();
    process.stderr.write(`${inert(text)}\n`);
  }

  async flush(): Promise<void> {
    this.endLine();
    for (const stream of [process.stdout, process.stderr])
      await new Promise((resolve) => stream.write('', resolve));
  }
}
