import { describeStep } from '#shared/describe-step';
import { countFeatures, isPassing, labelsOfProof } from '#shared/features';
import { formatCount } from '#shared/format';
import type { RunActivity, RunView } from '#shared/long-run';
import type {
  DropOutcome,
  FeatureProof,
  OpenReview,
  PullRequestDraft,
  Review,
  ReviewItem,
} from '#shared/review';
import type { FeatureEntry } from '../../features/entries';
import { userEnvironment } from '../../shell/environment';
import { Emitter } from '../../support/emitter';
import { SetupError } from '../../support/setup-error';
import { readDefaultBranch } from '../../workspace/git/git-facts';
import { safeGit } from '../../workspace/git/safe-git';
import { BranchMoves } from '../../workspace/repository/branch-moves';
import { CommitGraph } from '../../workspace/repository/commit-graph';
import { Repository } from '../../workspace/repository/repository';
import { obstacleToCopying } from '../../workspace/repository/worktree';
import { isFolderBusy, type RunProject } from '../parts';
import { branchStateOf } from '../report/branch-state';
import type { Reports } from '../report/reports';
import { BRANCH_PREFIX } from '../run-branch';
import type { Run, RunStore } from '../run-store';
import { abandonLanes } from './abandon-lanes';
import { describeTrial, draftDrop, tryWithout } from './drop';
import { countUnpushed, openPullRequest, remoteOf } from './github';
import { itemsOf } from './items';
import { pullRequestText } from './pull-request-text';

interface Parts {
  project: RunProject;
  store: RunStore;
  reports: Reports;
  /** The run's lock. It throws while a run is under way, in any process. */
  lock(): Promise<Disposable>;
}

/** Which run's branch, and the commit that the user saw it at. */
interface Seen {
  run?: number;
  tip: string;
}

/** A run's branch, feature by feature, and what the user can do with it. */
export class BranchReview {
  readonly showed = new Emitter<RunActivity>();
  readonly #parts: Parts;
  readonly #repository: Repository;
  #acting?: { stop: AbortController; done: Promise<unknown> };

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#repository = new Repository(parts.project);
  }

  /** The whole branch, with what earlier runs put on it. */
  async open(startedAt?: number): Promise<Review> {
    const { project, reports } = this.#parts;
    const runs = reports.runs();
    const run = runs.find((each) => each.startedAt === (startedAt ?? each.startedAt));
    if (!run) return { state: 'none' };
    const found = await branchStateOf(project.root, this.#repository, run);
    if (found.state !== 'present') return found;

    const { branch, tip } = found;
    const graph = this.#graph;
    const onBranch = runs.filter((each) => each.branch === branch);
    const base = await this.#baseOf(branch, [run, ...onBranch]);
    const fork = base && (await graph.mergeBase(base.commit, tip));
    const unmerged = new Set(fork ? (await graph.commitsAfter(fork, tip)).map(({ id }) => id) : []);
    // Once the base has taken everything, the run's work is still there to be read.
    const first = run.sessions.find(({ commit }) => commit)?.commit;
    const reachesBack = first && unmerged.size === 0 && (await graph.contains(tip, first));
    const since = reachesBack ? await graph.parentOf(first) : (fork ?? tip);
    const commits = (await graph.commitsAfter(since, tip)).map((commit) => ({
      ...commit,
      isMerged: fork !== undefined && !unmerged.has(commit.id),
    }));
    const entries = await reports.features.at(tip);
    const sessions = onBranch.flatMap((each) => each.sessions);
    const { passing, total } = countFeatures(entries);
    return {
      state: 'present',
      branch,
      tip,
      since,
      base: base && { ...base, isMerged: fork === tip, canFastForward: fork === base.commit },
      isRelevos: branch.startsWith(BRANCH_PREFIX),
      features: { passing, total },
      items: itemsOf(commits, sessions, entries),
    };
  }

  async proofOf(tip: string, key: string): Promise<FeatureProof> {
    const entries = await this.#parts.reports.features.at(tip);
    return this.#proofOf(entries.find((entry) => entry.key === key));
  }

  /** A folder on the run's branch goes to the base, where the work now is. */
  merge(seen: Seen): Promise<string> {
    return this.#act(async () => {
      const { branch, tip, base } = await this.#withBase(seen);
      const merged = await this.#graph.merge(
        base.commit,
        tip,
        `Merge branch '${branch}' into ${base.branch}`,
      );
      if ('conflicts' in merged) {
        throw new SetupError(
          `${branch} and ${base.branch} conflict in ${merged.conflicts.join(', ')}, so nothing has changed. ` +
            `Run \`git merge ${base.branch}\` on ${branch} and resolve that, or ask the agent to.`,
        );
      }
      const followers = await this.#followersOf(branch);
      await this.#inFolder(() => this.#moves.advance(base, merged.commit, followers));
      const { branch: now } = await this.#repository.head();
      const { waiting } = this.#runOn(branch) ?? {};
      if (waiting?.isTemporary && now !== waiting.branch) await this.#moves.removeIfUnmoved(waiting);
      const own = now === base.branch ? [] : await this.#repository.commitsBetween(merged.commit, 'HEAD');
      const rest =
        own.length > 0
          ? `, with ${formatCount(own.length, 'commit')} of yours that ${base.branch} lacks. \`git merge ${base.branch}\` joins the two`
          : '';
      return `Merged into ${base.branch}. Your folder is on ${now ?? 'no branch'}${rest}.`;
    });
  }

  /** Undefined once stopped. What would break holds the drop back, unless the user has agreed to it with `despite`. */
  drop(seen: Seen, id: string, despite?: string[]): Promise<DropOutcome | undefined> {
    return this.#act(async (signal) => {
      const review = await this.#asSeen(seen);
      const item = review.items.find((each) => each.id === id);
      if (!item || item.features.length === 0 || item.isDropped || item.isMerged)
        throw new SetupError('Only a feature that is on the branch, and not yet merged, can be dropped.');
      return this.#drop(review, item, signal, despite).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return undefined;
      });
    });
  }

  discard(seen: Seen): Promise<string> {
    return this.#act(async () => {
      const { project, store } = this.#parts;
      const { branch, tip, base, isRelevos } = await this.#withBase(seen);
      if (!isRelevos)
        throw new SetupError(`${branch} is a branch of yours, and Relevo discards only its own.`);
      const followers = await this.#followersOf(branch);
      const ref = await this.#inFolder(() => this.#moves.discard({ branch, commit: tip }, base, followers));
      const run = this.#runOn(branch);
      if (run) {
        await abandonLanes(run, store, project);
        store.save({ ...run, waiting: undefined });
      }
      return `Discarded ${branch}. Its commits are kept under ${ref}.`;
    });
  }

  restore(startedAt?: number): Promise<string> {
    return this.#act(async () => {
      const review = await this.open(startedAt);
      if (review.state !== 'discarded') throw new SetupError('That branch is not discarded.');
      return `The branch is back, as ${await this.#moves.restore(review.branch, review.ref)}.`;
    });
  }

  async draftPullRequest(seen: Seen, redact: (text: string) => string): Promise<PullRequestDraft> {
    const { project, reports } = this.#parts;
    const review = await this.#withBase(seen);
    const remote = await remoteOf(project.root, review.base.branch);
    const entries = await reports.features.at(review.tip);
    const reviewed = new Set(review.items.flatMap(({ features }) => features.map(({ key }) => key)));
    const proofs = entries
      .filter(({ key }) => reviewed.has(key))
      .map((entry) => [entry.key, this.#proofOf(entry)] as const);
    const text = pullRequestText({
      review,
      redact,
      proofs: new Map(proofs),
      unproven: entries.filter(({ status }) => !isPassing(status)),
      tests: this.#runOn(review.branch) && project.checkouts.user.proof.suite.state?.latest,
    });
    const fork = (await this.#graph.mergeBase(review.base.commit, review.tip)) ?? review.tip;
    return { ...text, remote: remote.name, unpushed: await countUnpushed(project.root, remote, fork) };
  }

  openPullRequest(seen: Seen, text: { title: string; body: string }): ReturnType<typeof openPullRequest> {
    return this.#act(async (signal) => {
      const { root } = this.#parts.project;
      const { branch, tip, base } = await this.#withBase(seen);
      return openPullRequest({
        ...text,
        root,
        signal,
        remote: await remoteOf(root, base.branch),
        tip: { branch, commit: tip },
        base: base.branch,
        env: await userEnvironment(signal),
        show: (activity) => this.showed.emit({ text: activity }),
      });
    });
  }

  /** Ends a replay or a push. What moves branches and files is never cut short. */
  async stop(): Promise<void> {
    this.#acting?.stop.abort();
    await this.#acting?.done.catch(() => undefined);
  }

  /** The project may have had no repository when it was opened. */
  get #graph(): CommitGraph {
    return new CommitGraph(this.#parts.project.root);
  }

  get #moves(): BranchMoves {
    return new BranchMoves(this.#parts.project.root, this.#repository);
  }

  /** It holds the run's lock, so that no run starts meanwhile either. */
  async #act<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    if (this.#acting) throw new SetupError('Something else is being done to the branch. Wait for that.');
    const stop = new AbortController();
    const locked = async (): Promise<Value> => {
      using _lock = await this.#parts.lock();
      return await work(stop.signal);
    };
    const done = locked();
    this.#acting = { stop, done };
    try {
      return await done;
    } finally {
      this.#acting = undefined;
      this.#parts.project.checkouts.user.proof.changed.emit();
    }
  }

  #inFolder<Value>(work: () => Promise<Value>): Promise<Value> {
    const { project } = this.#parts;
    if (isFolderBusy(project))
      throw new SetupError('The agent is working in this folder. Wait for it, or stop it.');
    return project.checkouts.user.proof.trustFiles(work);
  }

  async #drop(
    review: OpenReview,
    item: ReviewItem,
    signal: AbortSignal,
    despite?: string[],
  ): Promise<DropOutcome> {
    const { root, host, checkouts } = this.#parts.project;
    const { branch, tip } = review;
    const { user } = checkouts;
    const entries = await this.#parts.reports.features.at(tip);
    const commit = await draftDrop(
      { graph: this.#graph, repository: this.#repository, review, entries },
      item,
    );
    const move = (): Promise<void> =>
      this.#inFolder(() => this.#moves.advance({ branch, commit: tip }, commit));
    const withdrawn = item.features.map(({ key }) => ({ key, wasClaimed: false }));
    const isFollowed = (await this.#repository.head()).branch === branch;
    const run = this.#runOn(branch);
    const dropped = `Dropped “${item.title}”.`;
    if (run?.inPlace || (await obstacleToCopying(root, host.dataFolder))) {
      await move();
      if (isFollowed) await user.proof.features.withdraw(withdrawn);
      const how = `${isFollowed ? 'Choose' : `Switch to ${branch}, and choose`} Replay all in the Features pane.`;
      return {
        status: 'dropped',
        text: `${dropped} The other checks have not been replayed, since the app does not run from a copy. ${how}`,
      };
    }

    this.showed.emit({ text: 'Preparing a checkout' });
    // An app with fixed ports can run only once.
    await user.proof.stopApp();
    await using scratch = await checkouts.scratch(commit, { withUsersChanges: isFollowed });
    const { proof } = scratch.checkout;
    await proof.features.refresh();
    await proof.features.withdraw(withdrawn);
    const trial = await tryWithout(scratch.checkout, {
      signal,
      only: despite,
      show: (activity) => this.showed.emit(activity),
      didTestsFail: user.proof.suite.state?.latest?.failure !== undefined,
    });
    signal.throwIfAborted();
    if (!despite && (trial.problem || trial.features.length > 0)) return { status: 'held', breakage: trial };
    await move();
    // The project's verdicts are about the present run's branch, or the user's folder.
    if (run || isFollowed) {
      await proof.features.publish();
      user.proof.suite.adopt(proof.suite);
    }
    return { status: 'dropped', text: `${dropped} ${describeTrial(trial)}`.trim() };
  }

  /** A run that went on with an earlier one's branch does not know where that began. */
  async #baseOf(branch: string, runs: RunView[]): Promise<{ branch: string; commit: string } | undefined> {
    const names = [
      ...runs.map((run) => run.baseBranch),
      await readDefaultBranch(safeGit(this.#parts.project.root)),
    ];
    for (const name of new Set(names)) {
      const commit = name && name !== branch && (await this.#graph.tipOf(name));
      if (name && commit) return { branch: name, commit };
    }
    return undefined;
  }

  async #asSeen({ run, tip }: Seen): Promise<OpenReview> {
    const review = await this.open(run);
    if (review.state === 'present' && review.tip === tip) return review;
    throw new SetupError(
      'The branch has moved since you opened the review, so nothing has changed. Look it over again.',
    );
  }

  async #withBase(seen: Seen): Promise<OpenReview & Required<Pick<OpenReview, 'base'>>> {
    const { base, ...review } = await this.#asSeen(seen);
    if (base) return { ...review, base };
    throw new SetupError(`The run committed to ${review.branch} itself, which began from no other branch.`);
  }

  /** The present run, if that is its branch. */
  #runOn(branch: string): Run | undefined {
    const run = this.#parts.store.load();
    return run?.branch === branch ? run : undefined;
  }

  /** The branches that a folder is on only for the sake of the run. */
  async #followersOf(branch: string): Promise<string[]> {
    const waiting = this.#runOn(branch)?.waiting;
    // One that the user has committed on is theirs, and leaving it would take that work out of their folder.
    const isUnused = waiting?.isTemporary && (await this.#repository.head()).commit === waiting.commit;
    return isUnused ? [branch, waiting.branch] : [branch];
  }

  #proofOf(entry: FeatureEntry | undefined): FeatureProof {
    const check = entry?.saved?.check;
    if (!entry || !check) return { frames: [], labels: [], check: [] };
    const { proof, latest } = this.#parts.project.checkouts.user.proof.features.evidenceOf(entry.key);
    // A replay of all checks takes pictures only of failures.
    const verdict = latest?.failure ? latest : (proof?.verdict ?? latest);
    return {
      frames: verdict?.frames ?? [],
      output: verdict?.output,
      labels: [
        ...labelsOfProof(proof, check.author),
        ...(entry.unproven ? [{ text: 'Partly proven', tone: 'warning' } as const] : []),
      ],
      check: check.command ? [check.command] : (check.steps ?? []).map(describeStep),
    };
  }
}
