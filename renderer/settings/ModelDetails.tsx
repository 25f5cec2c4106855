import { useState, type ReactNode } from 'react';
import type { ModelFacts, ModelInfo, Price } from '#shared/models';
import { MIN_CONTEXT_WINDOW_TOKENS } from '#shared/settings';
import { updateSettings, useApp } from '../state/app';
import { useAttempt } from '../state/attempt';
import { Badge, Button, Field, Fold, formatTokens, Notice, Spacer, Switch, TextField } from '../ui';
import styles from './Settings.module.css';

const PRICES: [keyof Price, string][] = [
  ['input', 'Input, $/M'],
  ['output', 'Output, $/M'],
  ['cacheRead', 'Cached input, $/M'],
];

function priceText({ input, output }: Price): string {
  const dollars = (usd: number): string => `$${String(usd).replace(/\.\d$/, '$&0')}`;
  return input + output === 0 ? 'Free' : `${dollars(input)} in, ${dollars(output)} out`;
}

/** What Relevo takes a model to be, and a form to correct it. */
export function ModelDetails({ model }: { model: ModelInfo }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { name, contextTokens, vision, price } = model;
  const notes = [
    `${formatTokens(contextTokens)} tokens`,
    !vision && 'No pictures',
    price && priceText(price),
  ];
  const summary = (
    <>
      <span className={`truncate ${styles.grow}`}>{name}</span>
      <span className={styles.note}>{notes.filter(Boolean).join(' · ')}</span>
      {!price && <Badge tone="warning">Price unknown</Badge>}
    </>
  );
  return (
    <li>
      <Fold summary={summary} state={[isOpen, setOpen]}>
        <FactsForm model={model} onSaved={() => setOpen(false)} />
      </Fold>
    </li>
  );
}

function enteredPrice(typed: Record<keyof Price, string>): Price {
  const price = {
    input: Number(typed.input),
    output: Number(typed.output),
    cacheRead: Number(typed.cacheRead || typed.input),
  };
  if (typed.input && typed.output && Object.values(price).every((usd) => usd >= 0)) return price;
  throw new Error('Give the price of both input and output, in dollars per million tokens. 0 means free.');
}

function FactsForm({ model, onSaved }: { model: ModelInfo; onSaved: () => void }): ReactNode {
  const { [model.id]: entered, ...others } = useApp((app) => app.settings.modelFacts);
  const [context, setContext] = useState<string>();
  const [vision, setVision] = useState<boolean>();
  const [typed, setTyped] = useState<Record<keyof Price, string>>();
  const { error, attempt } = useAttempt();
  const { input = '', output = '', cacheRead = '' } = model.price ?? {};
  const prices = typed ?? { input: String(input), output: String(output), cacheRead: String(cacheRead) };

  // Only what was changed is stored, so that the rest follows the server's list.
  function changes(): ModelFacts {
    if (
      context !== undefined &&
      !(Number.isInteger(Number(context)) && Number(context) >= MIN_CONTEXT_WINDOW_TOKENS)
    )
      throw new Error(
        `The context size must be a whole number of at least ${MIN_CONTEXT_WINDOW_TOKENS} tokens.`,
      );
    return {
      ...(context && { contextTokens: Number(context) }),
      ...(vision !== undefined && { vision }),
      ...(typed && { price: enteredPrice(typed) }),
    };
  }
  const store = (modelFacts: Record<string, ModelFacts>): Promise<void> =>
    updateSettings({ modelFacts }).then(onSaved);

  return (
    <form
      noValidate
      className={styles.form}
      aria-label={model.name}
      onSubmit={(event) => {
        event.preventDefault();
        attempt(() => store({ ...others, [model.id]: { ...entered, ...changes() } }));
      }}
    >
      <div className={styles.columns}>
        <Field label="Context size">
          <TextField
            type="number"
            value={context ?? model.contextTokens}
            onChange={(event) => setContext(event.target.value)}
          />
        </Field>
        {PRICES.map(([field, label]) => (
          <Field key={field} label={label}>
            <TextField
              type="number"
              step="any"
              placeholder="Unknown"
              value={prices[field]}
              onChange={(event) => setTyped({ ...prices, [field]: event.target.value })}
            />
          </Field>
        ))}
      </div>
      {error && <Notice tone="danger">{error}</Notice>}
      <div className={styles.row}>
        <Switch label="Sees pictures" checked={vision ?? model.vision} onChange={setVision} />
        <span aria-hidden>Sees pictures</span>
        <Spacer />
        {entered && (
          <Button variant="ghost" onClick={() => attempt(() => store(others))}>
            Reset
          </Button>
        )}
        <Button type="submit">Save</Button>
      </div>
    </form>
  );
}
