// Finds the commit that broke a check, by replaying it on earlier commits in a scratch checkout.
import type { Culprit } from '#shared/features';
import { AppFailure } from '../app/portable/app-failure';
import type { FeatureEntry } from '../features/entries';
import { shortId } from '../workspace/git/git-facts';
import { CommitGraph } from '../workspace/repository/commit-graph';
import { Repository } from '../workspace/repository/repository';
import { obstacleToCopying } from '../workspace/repository/worktree';
import type { Checkout } from './checkout';
import type { Checkouts, Scratch } from './checkouts';

type Trial = 'passes' | 'fails' | 'does_not_start';

export interface BisectOptions {
  checkouts: Checkouts;
  dataFolder: string;
  /** Where the checks fail. */
  checkout: Checkout;
  signal: AbortSignal;
  onTry: (text: string) => void;
}

const unknown = (reason: string): Culprit => ({ kind: 'unknown', reason });

/** The culprit for each entry, by key. A commit that is found is also kept with the feature's verdict. */
export async function bisect(entries: FeatureEntry[], options: BisectOptions): Promise<Map<string, Culprit>> {
  const { checkouts, checkout, dataFolder } = options;
  const forAll = (culprit: Culprit): Map<string, Culprit> =>
    new Map(entries.map(({ key }) => [key, culprit]));
  const repository = new Repository({ root: checkout.root, projectFolder: dataFolder });
  const { commit: head } = (await repository.exists()) ? await repository.head() : {};
  if (!head || entries.length === 0) return forAll(unknown('the folder has no commits'));
  const obstacle = await obstacleToCopying(checkouts.user.root, dataFolder);
  if (obstacle) return forAll(unknown(`the project cannot be copied, since ${obstacle}`));

  // An app with fixed ports can run only once.
  await checkout.proof.stopApp();
  await using scratch = await checkouts.scratch(head);
  const search = new Search(scratch, head, options);
  const culprits = new Map<string, Culprit>();
  for (const entry of entries) {
    const culprit = await search.culpritOf(entry);
    culprits.set(entry.key, culprit);
    if (culprit.kind === 'commit') await checkout.proof.features.blame(entry.key, culprit);
  }
  return culprits;
}

class Search {
  readonly #scratch: Scratch;
  readonly #head: string;
  readonly #options: BisectOptions;
  readonly #graph: CommitGraph;
  /** One commit often breaks several checks, so the last culprit and its parent are tried first. */
  #likely: string[] = [];
  #at: string;

  constructor(scratch: Scratch, head: string, options: BisectOptions) {
    this.#scratch = scratch;
    this.#head = head;
    this.#at = head;
    this.#options = options;
    this.#graph = new CommitGraph(scratch.checkout.root);
  }

  async culpritOf(entry: FeatureEntry): Promise<Culprit> {
    const file = entry.saved?.path;
    const saved = file && (await this.#graph.lastChangeOf(file, this.#head));
    if (!saved) return unknown('its check is in no commit');
    const atHead = await this.#try(this.#head, entry);
    if (atHead === 'passes') return { kind: 'uncommitted' };
    const good = await this.#findGood(entry, saved);
    if (good) return this.#narrow(entry, good, atHead);
    return unknown(
      `it also fails at ${shortId(saved)}, which saved its check. Look at what git does not hold: dependencies, .env files, data and the date`,
    );
  }

  /** The last pass may have rested on uncommitted changes, so it is tried again. */
  async #findGood(entry: FeatureEntry, saved: string): Promise<string | undefined> {
    const last = entry.record.lastPassed?.commit;
    const isBetween =
      last && (await this.#graph.contains(this.#head, last)) && (await this.#graph.contains(last, saved));
    for (const commit of new Set(isBetween ? [last, saved] : [saved]))
      if (commit !== this.#head && (await this.#try(commit, entry)) === 'passes') return commit;
    return undefined;
  }

  /** A commit on which the app does not start says nothing of the check, unless that is how it fails now. */
  async #narrow(entry: FeatureEntry, since: string, failure: Trial): Promise<Culprit> {
    const good = [since];
    const skipped = new Set<string>();
    for (let bad = this.#head; ;) {
      const others = (await this.#graph.bisectOrder(since, good, bad)).filter((id) => id !== bad);
      const open = others.filter((id) => !skipped.has(id));
      const next = this.#likely.find((id) => open.includes(id)) ?? open[0];
      if (!next) {
        this.#likely = [bad, (await this.#graph.parentOf(bad)) ?? bad];
        if (others.length === 0) return { kind: 'commit', ...(await this.#graph.describe(bad)) };
        const names = others.map(shortId).join(', ');
        return unknown(`it is ${shortId(bad)} or one of ${names}, on which the app does not start`);
      }
      const trial = await this.#try(next, entry);
      if (trial === 'passes') good.push(next);
      else if (trial === 'fails' || trial === failure) bad = next;
      else skipped.add(next);
    }
  }

  async #try(commit: string, entry: FeatureEntry): Promise<Trial> {
    const { signal, onTry } = this.#options;
    onTry(`Replaying feature ${entry.number} on ${shortId(commit)}, to find what broke it`);
    if (commit !== this.#at) await this.#scratch.moveTo(commit);
    this.#at = commit;
    try {
      const { proof } = this.#scratch.checkout;
      const { failures } = await proof.replayAll({ signal, entries: [entry], asItIs: true });
      return failures.length > 0 ? 'fails' : 'passes';
    } catch (error) {
      if (error instanceof AppFailure && error.kind !== 'foreign_process') return 'does_not_start';
      throw error;
    }
  }
}
