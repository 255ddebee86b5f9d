import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { customAlphabet } from 'nanoid';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Jobs } from '../../actors/ports/jobs.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { diskFiles } from '../disk/disk-files.ts';
import type { Origin, OriginOptions } from '../git/origin/origin.ts';
import { openOrigin } from '../git/origin/origin.ts';
import { openVaultStore } from '../git/private-store.ts';
import { createPrograms } from '../processes/programs.ts';
import { changedPaths, freeze, ignoredPaths, type Occupied } from './capture.ts';
import { createLayoutTrees, type LayoutTrees } from './layout-trees.ts';
import { type Contents, prepare } from './preparation.ts';
import { createRecent } from './recent.ts';
import { readRecord, writeRecord } from './records.ts';
import { removeTrees } from './removal.ts';
import { createSetupOutputs } from './setup-outputs.ts';
import { createRecipes, type Recipe, type Setup } from './setup-recipes.ts';
import { type LeaseRecord, type Slot, slotAt } from './slot.ts';
import type { Layout, Lease, Workspace, Workspaces } from './workspaces.ts';

/** Never used twice, so that a killed coordinator's children cannot write into a new slot; and rare enough to search for. */
const newSlotName = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', 12);

/** A champion is gated several times, with a round in between that takes every slot. Four squads run at once. */
const KEPT_OWN_BUILDS = 4;

interface PooledSlot {
  slot: Slot;
  /** All work on a slot goes through this, one piece at a time. */
  inTurn: LimitFunction;
  /** Set from the moment that the slot is chosen, whereas `lease` is set once it is ready. */
  holder?: string;
  lease?: LeaseRecord;
  contents?: Contents;
  recipe?: Recipe;
}

interface PoolOptions {
  state: string;
  jobs: Jobs;
  /** Asked at each lease, since a plan may be derived after the pool is made. */
  setup?: () => Setup | undefined;
  /** With none, a workspace has one commit, and its bytes are stored as they are. */
  origin?: OriginOptions;
}

export function createWorkspaces({ state, jobs, setup, origin }: PoolOptions): Workspaces {
  const folder = resolve(state, 'workspaces');
  const programs = createPrograms();
  const vault = openVaultStore(state, programs);
  const origins = createRecent<Origin>();
  const originOf = async () => origin && origins([], () => openOrigin(vault, programs, origin));
  const treesOf = createLayoutTrees(vault, programs, originOf);
  const outputs = createSetupOutputs({ vault, programs }, jobs, folder);
  const { recipeFor, spoils } = createRecipes(vault, outputs.storedUnder, treesOf);
  const tools = { vault, programs, outputs, spoils };
  const inFlight = new Map<string, AbortController>();
  const abandoned: Slot[] = [];
  let ownBuilds: string[] = [];
  let loaded: PooledSlot[] | undefined;

  function pool(): PooledSlot[] {
    loaded ??= diskFiles.list(join(folder, 'slots')).flatMap((name) => {
      const slot = slotAt(join(folder, 'slots', name));
      const contents = readRecord<Contents>(slot.contentsRecord);
      const lease = readRecord<LeaseRecord>(slot.leaseRecord);
      if (contents) return [{ slot, inTurn: pLimit(1), contents, lease, holder: lease?.key }];
      abandoned.push(slot);
      return [];
    });
    return loaded;
  }

  async function lease(key: string, layout: Layout, outer: AbortSignal): Promise<Lease> {
    outer.throwIfAborted();
    inFlight.get(key)?.abort(leaseFailure(`The workspace ${key} was leased again.`));
    const controller = new AbortController();
    inFlight.set(key, controller);
    let result: Lease | undefined;
    try {
      result = await fill(key, layout, AbortSignal.any([outer, controller.signal]));
      return result;
    } finally {
      if (inFlight.get(key) === controller) {
        inFlight.delete(key);
        if (!result || 'setupFailed' in result) pool().filter(heldBy(key)).forEach(free);
      }
    }
  }

  async function fill(key: string, layout: Layout, signal: AbortSignal, mayAskAgain = true): Promise<Lease> {
    const trees = await treesOf(layout);
    const wanted = setup?.();
    const use = layout.ownBuild ? 'proof' : layout.isCommitted ? 'test' : 'agent';
    const recipe =
      wanted && (await recipeFor(wanted, layout.inputSetup ? { ...trees, files: trees.head.files } : trees, use));
    if (recipe && layout.ownBuild) ownBuilds = [...new Set([recipe.key, ...ownBuilds])].slice(0, KEPT_OWN_BUILDS);
    signal.throwIfAborted();
    const pooled = pool().find(heldBy(key)) ?? bestFree(pool(), trees, recipe) ?? grow();
    free(pooled);
    Object.assign(pooled, { holder: key, recipe });
    const leased = await pooled.inTurn(async (): Promise<Lease> => {
      await collectGarbage();
      signal.throwIfAborted();
      const { slot, contents: before } = pooled;
      pooled.contents = undefined;
      rmSync(slot.contentsRecord, { force: true });
      const contents = await prepare(tools, { slot, before, trees, recipe, signal });
      if ('setupFailed' in contents) return contents;
      writeRecord(slot.contentsRecord, contents);
      pooled.contents = contents;
      signal.throwIfAborted();
      pooled.lease = { key, tree: layout.tree, fixed: trees.fixed };
      writeRecord(slot.leaseRecord, pooled.lease);
      const supplies = { downloads: contents.output?.downloads, registries: recipe?.own?.registries };
      return { ...workspaceOf(slot, contents), ...(wanted?.confinement && { supplies }) };
    });
    const isUnsure = recipe?.isTentative && recipe.tree !== trees.files && 'path' in leased;
    return isUnsure && mayAskAgain ? fill(key, layout, signal, false) : leased;
  }

  function grow(): PooledSlot {
    const pooled = { slot: slotAt(join(folder, 'slots', newSlotName())), inTurn: pLimit(1) };
    pool().push(pooled);
    return pooled;
  }

  /** Deletes slots that a crash left half prepared, and outputs of `setup` that no slot has a use for. */
  async function collectGarbage(): Promise<void> {
    const wanted = pool().flatMap(({ contents, recipe }) => [
      ...[contents?.output?.key, contents?.output?.ownKey],
      ...[recipe?.key, recipe?.inputKey, recipe?.own?.key],
    ]);
    const garbage = outputs.evict(new Set([...wanted, ...ownBuilds]));
    for (const slot of abandoned.splice(0)) {
      await outputs.endStray(slot);
      garbage.push(`slots/${slot.name}`);
    }
    // A killed coordinator's children may still be writing there. What is left goes at the next start.
    await removeTrees(programs, folder, garbage).catch(() => {});
  }

  async function whileOccupied<Result>(key: string, use: (occupied: Occupied) => Promise<Result>): Promise<Result> {
    const { slot, contents, lease, inTurn } = pool().find(heldBy(key)) ?? {};
    if (slot && contents && lease && inTurn)
      return inTurn(async () => use({ slot, contents, lease, origin: await originOf() }));
    throw leaseFailure(`No workspace is leased to ${key}.`);
  }

  return {
    lease,
    find(key) {
      const pooled = pool().find(heldBy(key));
      return pooled?.lease && pooled.contents && workspaceOf(pooled.slot, pooled.contents);
    },
    changedPaths: (key) => whileOccupied(key, (occupied) => changedPaths(tools, occupied)),
    ignoredPaths: (key, folders) => whileOccupied(key, (occupied) => ignoredPaths(tools, occupied, folders)),
    freeze: (key, paths) => whileOccupied(key, (occupied) => freeze(tools, occupied, paths)),
    release(prefix) {
      for (const [key, controller] of inFlight) {
        if (isWithin(key, prefix))
          controller.abort(leaseFailure(`The workspace ${key} was released before it was ready.`));
      }
      for (const pooled of pool()) if (pooled.holder !== undefined && isWithin(pooled.holder, prefix)) free(pooled);
    },
  };
}

const leaseFailure = (message: string): CampaignError => new CampaignError('INFRASTRUCTURE_FAILED', message);

const heldBy = (key: string) => (pooled: PooledSlot) => pooled.holder === key;

const workspaceOf = (slot: Slot, { borrowed = [], output }: Contents): Workspace => ({
  path: slot.work,
  readable: borrowed,
  ...(output?.undone && { undone: output.undone }),
});

function free(pooled: PooledSlot): void {
  rmSync(pooled.slot.leaseRecord, { force: true });
  pooled.holder = undefined;
  pooled.lease = undefined;
}

/** The free slot that needs the least work. */
function bestFree(pool: PooledSlot[], trees: LayoutTrees, recipe: Recipe | undefined): PooledSlot | undefined {
  const readiness = ({ contents }: PooledSlot): number =>
    contents
      ? 4 * Number(contents.output?.key === recipe?.key) +
        2 * Number(contents.files === trees.files) +
        Number(contents.head.tree === trees.head.files)
      : -1;
  return pool.filter(({ holder }) => holder === undefined).sort((a, b) => readiness(b) - readiness(a))[0];
}
