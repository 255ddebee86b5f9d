import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { customAlphabet } from 'nanoid';
import pLimit from 'p-limit';
import { abortable } from '../../actors/host/deferred.ts';
import { createRecent } from '../../actors/host/recent.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import type { DiskUse } from '../../actors/ports/worker.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { diskFiles } from '../disk/disk-files.ts';
import type { Origin, OriginOptions } from '../git/origin/origin.ts';
import { openOrigin } from '../git/origin/origin.ts';
import { openVaultStore } from '../git/private-store.ts';
import { createPrograms } from '../processes/programs.ts';
import { createBuildCaches } from './build-caches.ts';
import { changedPaths, freeze, ignoredPaths, type Occupied } from './capture.ts';
import { createFirstRuns } from './first-runs.ts';
import { createLayerStore } from './layer-store.ts';
import { createLayering, type PoolSandbox } from './layering.ts';
import { createLayoutTrees } from './layout-trees.ts';
import { KEPT_OWN_BUILDS } from './output-copies.ts';
import {
  bestSlot,
  claimsOf,
  contentsOf,
  free,
  heldBy,
  type PooledSlot,
  workspaceOf,
  writeContents,
} from './pooled-slots.ts';
import { prepare, type SlotPreparation } from './preparation.ts';
import { readRecord, writeRecord } from './records.ts';
import { discardTrees, removeTrees } from './removal.ts';
import { createSetupOutputs } from './setup-outputs.ts';
import { createRecipes, type Setup } from './setup-recipes.ts';
import { type Form, type LeaseRecord, type Slot, slotAt } from './slot.ts';
import { prepareStack } from './stacks.ts';
import { createTestCopies } from './test-copies.ts';
import type { Layout, Lease, Workspaces } from './workspaces.ts';

/** Never used twice, so that a killed coordinator's children cannot write into a new slot; and rare enough to search for. */
const newSlotName = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', 12);

interface PoolOptions {
  state: string;
  jobs: Jobs;
  /** Asked at each lease, since a plan may be derived after the pool is made. */
  setup?: () => Setup | undefined;
  /** With none, a workspace has one commit, and its bytes are stored as they are. */
  origin?: OriginOptions;
  sandbox?: PoolSandbox;
  /** How fast a workspace is copied. */
  bytesPerMs?: number;
}

export function createWorkspaces({ state, jobs, setup, origin, sandbox, bytesPerMs }: PoolOptions): Workspaces {
  const folder = resolve(state, 'workspaces');
  // Shaped like any slot's path, so that what recognises those recognises this.
  const shownAt = sandbox && slotAt(join(folder, 'slots/current')).work;
  const env = sandbox?.env ?? process.env;
  const programs = createPrograms();
  const vault = openVaultStore(state, programs);
  const origins = createRecent<Origin>();
  const originOf = async () => origin && origins([], () => openOrigin(vault, programs, origin));
  const treesOf = createLayoutTrees(vault, programs, originOf);
  const outputs = createSetupOutputs({ vault, programs, env }, jobs, folder);
  const { recipeFor, spoils } = createRecipes(vault, outputs.storedUnder, treesOf);
  const layers = createLayerStore(folder);
  const tools = { vault, programs, env, outputs, spoils, layers };
  const layering = createLayering(tools, folder, sandbox);
  const caches = createBuildCaches(tools, folder, layering.works);
  const testCopies = createTestCopies(bytesPerMs);
  const afterFirst = createFirstRuns();
  const inFlight = new Map<string, AbortController>();
  const abandoned: Slot[] = [];
  let ownBuilds: string[] = [];
  let diskUse: Omit<DiskUse, 'mostChecks'> | undefined;
  let loaded: PooledSlot[] | undefined;

  function pool(): PooledSlot[] {
    loaded ??= diskFiles.list(join(folder, 'slots')).flatMap((name) => {
      const slot = slotAt(join(folder, 'slots', name));
      const contents = contentsOf(slot, folder);
      const lease = readRecord<LeaseRecord>(slot.leaseRecord);
      if (contents)
        return [{ slot, inTurn: pLimit(1), contents, lease, holder: lease?.key, claims: claimsOf(contents) }];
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
        if (!result || 'setupFailed' in result) pool().filter(heldBy(key)).forEach(giveBack);
      }
    }
  }

  async function fill(key: string, layout: Layout, signal: AbortSignal, mayAskAgain = true): Promise<Lease> {
    const trees = await treesOf(layout);
    const wanted = setup?.();
    const use = layout.ownBuild ? 'proof' : layout.isCommitted ? 'test' : 'agent';
    const built = layout.inputSetup ? { ...trees, files: trees.head.files } : trees;
    const recipe = wanted && (await recipeFor({ ...wanted, shownAt }, built, use));
    if (recipe && layout.ownBuild) ownBuilds = [...new Set([recipe.key, ...ownBuilds])].slice(0, KEPT_OWN_BUILDS);
    const outputOf = () => recipe && outputs.shared(recipe.key);
    const take = (cheapest: Form): Promise<Lease> => {
      // Nothing is awaited from here until a slot has the recipe, so the output cannot be evicted. `setup` runs in a copy.
      const output = cheapest === 'copy' ? undefined : outputOf();
      const form = recipe && !output ? 'copy' : cheapest;
      return occupy({ key, layout, form }, { trees, recipe, lent: output, shownAt, signal });
    };
    const run = async (): Promise<Lease> => {
      if (!layout.isCommitted) return take(await layering.formFor(trees, outputOf()));
      const isBusy = () => pool().some(({ test }) => test) && !bestSlot(pool(), { key, form: 'copy', trees, recipe });
      // How long a copy takes is known once there is one.
      if (!diskUse && isBusy()) await abortable(Promise.all(pool().map(({ inTurn }) => inTurn(() => {}))), signal);
      return testCopies.whenDue(isBusy, () => take('copy'), signal);
    };
    // Or ten leases would each make a copy while they wait for the output.
    const leased = await (recipe && shownAt
      ? afterFirst({ key: recipe.key, signal, isFirst: () => !outputOf(), run })
      : run());
    const isUnsure = recipe?.isTentative && recipe.tree !== trees.files && 'path' in leased;
    return isUnsure && mayAskAgain ? fill(key, layout, signal, false) : leased;
  }

  function occupy(
    { key, layout, form }: { key: string; layout: Layout; form: Form },
    wanted: Omit<SlotPreparation, 'slot' | 'before'>,
  ): Promise<Lease> {
    const { trees, recipe, signal } = wanted;
    signal.throwIfAborted();
    const pooled = bestSlot(pool(), { key, form, trees, recipe }) ?? grow();
    pool().filter(heldBy(key)).forEach(giveBack);
    const test: PooledSlot['test'] = layout.isCommitted ? {} : undefined;
    Object.assign(pooled, { holder: key, recipe, test });
    return pooled.inTurn(async (): Promise<Lease> => {
      // A killed coordinator's children may still be writing there. What is left goes at the next start.
      await removeTrees(programs, folder, await takeGarbage()).catch(() => {});
      signal.throwIfAborted();
      const { slot, contents: before } = pooled;
      pooled.contents = undefined;
      rmSync(slot.contentsRecord, { force: true });
      const preparation = { ...wanted, slot, before };
      const contents = await (form === 'stack'
        ? prepareStack(tools, preparation, (layer) => pooled.claims.push(layer))
        : prepare(tools, preparation));
      if ('setupFailed' in contents) return contents;
      writeContents(slot, contents);
      Object.assign(pooled, { contents, claims: claimsOf(contents) });
      diskUse = await layering.diskUse(trees, contents.output);
      testCopies.noteSize(await layering.bytesOfCopy(trees, contents.output));
      const { warms, buildCache } = { ...(sandbox && (await caches.lendTo(slot, layout, trees))) };
      signal.throwIfAborted();
      pooled.lease = { key, tree: layout.tree, fixed: trees.fixed, warms };
      writeRecord(slot.leaseRecord, pooled.lease);
      if (test) test.since = performance.now();
      const supplies = { downloads: contents.output?.downloads, registries: recipe?.own?.registries, buildCache };
      return { ...workspaceOf(slot, contents), ...((recipe?.setup.confinement || buildCache) && { supplies }) };
    });
  }

  function giveBack(pooled: PooledSlot): void {
    const since = pooled.test?.since;
    free(pooled);
    testCopies.noteFreed(since && performance.now() - since);
  }

  function grow(): PooledSlot {
    const pooled = { slot: slotAt(join(folder, 'slots', newSlotName())), inTurn: pLimit(1), claims: [] };
    pool().push(pooled);
    return pooled;
  }

  /** Slots that a crash left half prepared, and the layers and outputs of `setup` that no slot has a use for. */
  async function takeGarbage(): Promise<string[]> {
    const wanted = pool().flatMap(({ contents, recipe }) => [
      ...[contents?.output?.key, contents?.output?.ownKey],
      ...[recipe?.key, recipe?.inputKey, recipe?.own?.key],
    ]);
    const garbage = [
      ...outputs.evict(new Set([...wanted, ...ownBuilds])),
      ...layers.evict(new Set(pool().flatMap(({ claims }) => claims))),
    ];
    for (const slot of abandoned.splice(0)) {
      await outputs.endStray(slot);
      garbage.push(`slots/${slot.name}`);
    }
    return garbage;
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
      for (const pooled of pool()) if (pooled.holder !== undefined && isWithin(pooled.holder, prefix)) giveBack(pooled);
    },
    async keepCache(key) {
      const pooled = pool().find(heldBy(key));
      const scope = pooled?.lease?.warms;
      if (scope) await pooled.inTurn(() => caches.keep(pooled.slot, scope));
    },
    diskUse: (atOnce) => diskUse && { ...diskUse, mostChecks: Math.max(1, Math.ceil(atOnce * testCopies.share())) },
    avoidOverlays: layering.stop,
    async shrink() {
      const idle = pool().filter(({ holder, inTurn }) => holder === undefined && inTurn.activeCount === 0);
      loaded = pool().filter((pooled) => !idle.includes(pooled));
      // Without this record, a slot that is half removed is never handed out.
      for (const { slot } of idle) rmSync(slot.contentsRecord, { force: true });
      abandoned.push(...idle.map(({ slot }) => slot));
      ownBuilds = [];
      const unusedCaches = pool().length === 0 ? caches.evict() : [];
      await discardTrees(folder, [...unusedCaches, ...(await takeGarbage())]);
    },
  };
}

const leaseFailure = (message: string): CampaignError => new CampaignError('INFRASTRUCTURE_FAILED', message);
