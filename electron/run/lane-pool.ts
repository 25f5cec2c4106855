import type { Repository } from '../workspace/repository/repository';
import { Halt } from './halt';
import { InPlace } from './in-place';
import { InWorktree } from './in-worktree';
import { Lane } from './lane';
import { type ActiveRun, isFolderBusy, type RunProject } from './parts';
import type { RunBranch } from './run-branch';
import type { LaneRecord } from './run-store';

/** A failure takes back all that rests on it, so a lane gets no further ahead of the branch than this. */
const MAX_QUEUED_PER_LANE = 4;

export const FOLDER_IS_BUSY = 'The agent is working in this folder. Stop it before a run works in place.';

export const hasRefusedWork = ({ queued }: LaneRecord): boolean =>
  queued.some(({ session }) => session.refusal);

interface Parts {
  active: ActiveRun;
  project: RunProject;
  repository: Repository;
  branch: RunBranch;
}

/** A run's lanes: how many may work at once, where they work, and which are free. */
export class LanePool {
  readonly lanes: Lane[] = [];
  /** Each promise settles when its lane is free again. */
  readonly working = new Map<Lane, Promise<void>>();
  capacity: number;
  inPlace = false;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.capacity = parts.active.run.laneCount;
  }

  get hasRoom(): boolean {
    return this.working.size < this.capacity;
  }

  /** Makes a lane for each record that the run already has. */
  restore(): void {
    this.lanes.push(...this.#parts.active.run.lanes.map((record) => this.#laneFor(record)));
  }

  workInPlace(cause: string | undefined): void {
    const { active, project } = this.#parts;
    if (isFolderBusy(project)) throw new Halt('blocked', FOLDER_IS_BUSY);
    this.inPlace = true;
    this.capacity = 1;
    if (cause) active.notify(`The run works in your folder, one session at a time, because ${cause}.`);
  }

  /** Those with queued work come first, since only they can begin a feature that needs it. The rest are all alike. */
  *free(): Iterable<Lane> {
    const { run } = this.#parts.active;
    const isFree = (lane: Lane): boolean => !this.working.has(lane);
    const hasQueued = ({ record }: Lane): boolean => record.queued.length > 0;
    for (const lane of this.lanes.filter((each) => isFree(each) && hasQueued(each))) {
      const mayGoOn = lane.record.queued.length < MAX_QUEUED_PER_LANE && !hasRefusedWork(lane.record);
      if (mayGoOn && !this.inPlace && !run.needsInitializer) yield lane;
    }
    const empty = this.lanes.filter((each) => isFree(each) && !hasQueued(each));
    // One that holds an initializer's unfinished work has to go on with it, wherever it is.
    const free =
      empty.find(({ record }) => run.needsInitializer && record.work) ??
      empty.find(({ record }) => record.inPlace === this.inPlace);
    const inUse = this.lanes.length - empty.length;
    if (inUse < this.capacity) yield free ?? this.#add();
  }

  #add(): Lane {
    const { active } = this.#parts;
    const { run } = active;
    let id = 1;
    while (run.lanes.some((lane) => lane.id === id)) id++;
    const lane = this.#laneFor({ id, inPlace: this.inPlace, stage: { state: 'idle' }, queued: [] });
    run.lanes.push(lane.record);
    this.lanes.push(lane);
    // A crash must not leave a checkout that no record names.
    active.save();
    return lane;
  }

  #laneFor(record: LaneRecord): Lane {
    const { active, project, repository, branch } = this.#parts;
    const { checkouts, sessions } = project;
    const folder = record.inPlace
      ? new InPlace({ active, lane: record, checkout: checkouts.user, repository, branch, sessions })
      : new InWorktree(active, record, checkouts, branch);
    return new Lane(active, project, record, folder);
  }
}
