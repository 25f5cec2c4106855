import type { Ending } from '#shared/long-run';
import type { Checkout } from '../checkout/checkout';
import { assign, assignLast, type Assignment, INITIALIZER } from './assignment';
import { endingOfList } from './endings';
import { Halt } from './halt';
import { type Inspection, keysOf } from './inspection';
import type { Lane } from './lane';
import type { LanePool } from './lane-pool';
import { sessionLimit } from './limits';
import type { ActiveRun, RunProject } from './parts';
import type { Head } from './queue/head';
import type { MergeQueue } from './queue/merge-queue';
import type { RunBranch } from './run-branch';
import { openSessionsOf } from './run-store';

export const NEEDS_PERMISSION =
  'A long run edits files and runs commands with nobody there to approve them. It needs the auto mode, or rules that allow both.';

/** Relevo itself runs the start script, which the agent writes, so that must be within what the user allows. */
export async function mayWorkAlone({ permissions }: Pick<RunProject, 'permissions'>): Promise<boolean> {
  const mayEdit = await permissions.wouldAllow('write_file', [{ kind: 'edit', path: 'init.sh' }]);
  return mayEdit && permissions.wouldAllow('run_command', [{ kind: 'command', command: 'bash init.sh' }]);
}

interface Parts {
  active: ActiveRun;
  project: Pick<RunProject, 'checkouts' | 'permissions' | 'settings'>;
  pool: LanePool;
  branch: RunBranch;
  head: Head;
  queue: MergeQueue;
  onOpened(this: void, lane: Lane): void;
}

/** Decides which free lane opens a session next, on what code and for what work. */
export class Dispatcher {
  /** As of the last look at the head, the app needs nothing that a copy with planted faults would lack. */
  mayPlantFaults = false;
  readonly #active: ActiveRun;
  readonly #project: Parts['project'];
  readonly #pool: LanePool;
  readonly #branch: RunBranch;
  readonly #head: Head;
  readonly #queue: MergeQueue;
  readonly #onOpened: Parts['onOpened'];
  #hasLooked = false;
  /** A note is for one session, which has not heard it until its first turn begins. */
  #givenNote?: string;

  constructor({ active, project, pool, branch, head, queue, onOpened }: Parts) {
    this.#active = active;
    this.#project = project;
    this.#pool = pool;
    this.#branch = branch;
    this.#head = head;
    this.#queue = queue;
    this.#onOpened = onOpened;
  }

  /** Gives the reason if no session can open now. */
  async openNext(): Promise<Ending | undefined> {
    const { run, signal } = this.#active;
    signal.throwIfAborted();
    const open = openSessionsOf(run);
    // Whatever comes next would rest on that session's work.
    const isExclusive = run.lanes.some(
      ({ inPlace, stage }) =>
        stage.state !== 'idle' && (inPlace || Object.keys(stage.session.tasks).length === 0),
    );
    const limit = sessionLimit(run);
    if (isExclusive || ((limit || run.needsInitializer) && open.length > 0))
      return { kind: 'limit', text: limit ?? '' };
    if (this.#head.hasLanded && run.reviewsList && run.sessions.at(-1)?.result === 'planned')
      return { kind: 'review', text: 'Read it through, change what you like, and then start building.' };
    if (!(await mayWorkAlone(this.#project))) throw new Halt('blocked', NEEDS_PERMISSION);

    let ending: Ending | undefined = { kind: 'limit', text: '' };
    for (const lane of this.#pool.free()) {
      if (lane.record.queued.length === 0) ending = await this.#openAtHead(lane, limit);
      else if (await this.#openOnQueuedWork(lane)) return undefined;
    }
    return ending;
  }

  /** It replays nothing, since the queue is doing that. Work of any other kind than a new feature waits for the result. */
  async #openOnQueuedWork(lane: Lane): Promise<boolean> {
    lane.folder.end();
    const base = await this.#queue.baseFor(lane.record);
    if (!base) return false;
    lane.show({ text: 'Preparing a checkout' });
    await lane.folder.begin(base);
    const { checkout } = lane.folder;
    const assignment = this.#assign(checkout, { failures: [], unreplayed: new Set() });
    const inspection =
      assignment?.kind === 'coding' && (await lane.inspector.inspect(checkout, { only: new Set() }));
    if (!inspection || inspection.error) {
      lane.show(undefined);
      return false;
    }
    await this.#open(lane, assignment, inspection);
    return true;
  }

  /** Gives the reason if no session opens, unless another try may succeed. */
  async #openAtHead(lane: Lane, limit: string | undefined): Promise<Ending | undefined> {
    const { run } = this.#active;
    const open = openSessionsOf(run);
    if (!run.needsInitializer) lane.folder.end();
    lane.show({ text: 'Preparing a checkout' });
    await lane.folder.begin();
    const { checkout } = lane.folder;
    await lane.inspector.demandSuiteAllowed(checkout);
    const inspection = run.needsInitializer ? undefined : await this.#inspectHead(lane);
    if (inspection && !(await this.#mayUse(lane, inspection))) {
      await lane.folder.leave();
      lane.show(undefined);
      return undefined;
    }
    if (inspection) await this.#head.publish(checkout);
    if (inspection) this.mayPlantFaults = !lane.record.inPlace && (await checkout.proof.isSelfContained());
    const assignment =
      this.#assign(checkout, inspection) ??
      (limit || open.length > 0 ? undefined : this.#assignLast(checkout));
    if (!assignment || limit) {
      lane.show(undefined);
      return assignment && limit ? { kind: 'limit', text: limit } : endingOfList(checkout.proof);
    }
    await this.#open(lane, assignment, inspection);
    return undefined;
  }

  /**
   * Any file that the user saves makes every check due again. A new feature need not wait for that, since the queue replays
   * them all before its work lands. The first look is whole, and so is the one on which the run ends.
   */
  async #inspectHead({ inspector, folder: { checkout }, record }: Lane): Promise<Inspection> {
    const inspection = await inspector.inspect(checkout, { mayEndEarly: this.#hasLooked && !record.inPlace });
    if (!inspection.isEarly) return inspection;
    const kind = this.#assign(checkout, inspection)?.kind;
    const mayGoOn = kind ? kind === 'coding' : openSessionsOf(this.#active.run).length > 0;
    return mayGoOn ? inspection : inspector.inspect(checkout);
  }

  async #open(lane: Lane, assignment: Assignment, inspection: Inspection | undefined): Promise<void> {
    const { store } = this.#active;
    const note = store.note === this.#givenNote ? '' : store.note;
    this.#givenNote = store.note;
    await lane.open(assignment, inspection, note);
    this.#onOpened(lane);
  }

  #assign({ proof }: Checkout, inspection: Inspection | undefined): Assignment | undefined {
    if (!inspection) return INITIALIZER;
    const open = openSessionsOf(this.#active.run);
    if (inspection.error && open.length > 0) return undefined;
    const taken = new Set(open.flatMap(({ tasks }) => Object.keys(tasks)));
    return assign(proof.features.entries(), {
      appRuns: !inspection.error,
      perSession: this.#project.settings.featuresPerSession,
      taken,
    });
  }

  #assignLast({ proof }: Checkout): Assignment | undefined {
    const { run } = this.#active;
    const journeys =
      run.journeys && this.#project.settings.review && proof.projectFiles().settings.pages !== false;
    return assignLast(proof.features.entries(), run.sessions, { journeys });
  }

  /** Finds out at the first look whether the app runs from a copy, and whether it can run twice. */
  async #mayUse(lane: Lane, { error, failures }: Inspection): Promise<boolean> {
    if (this.#hasLooked || lane.record.inPlace) return true;
    this.#hasLooked = true;
    const { proof } = lane.folder.checkout;
    if (this.#pool.capacity > 1 && !error && !(await proof.appCanRunTwice())) {
      this.#pool.capacity = 1;
      this.#active.notify(
        'The run uses one lane, because the app has fixed ports or `services`, and so cannot run twice. Have it listen on $PORT.',
      );
    }
    if (
      (!error && failures.length === 0) ||
      this.#pool.working.size > 0 ||
      !this.#queue.isEmpty ||
      !(await this.#branch.isFollowed())
    )
      return true;
    await proof.stopApp();
    if (!(await lane.inspector.worksIn(this.#project.checkouts.user, keysOf(failures)))) return true;
    this.#pool.workInPlace(
      `the app works there and not in a copy: ${error ?? failures[0]?.failure.message}`.replace(/\.$/, ''),
    );
    return false;
  }
}
