import { appendFileSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import pLimit from 'p-limit';
import { abortable } from '../../actors/host/deferred.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import { CampaignError } from '../../machines/errors.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { type RawPath, splitRecords } from '../git/raw-path.ts';
import { stepArgv } from '../processes/step-shell.ts';
import { openDownloads } from './downloads.ts';
import { createFirstRuns, type SetupFailure } from './first-runs.ts';
import { diskOf } from './footprint.ts';
import type { Input } from './layout-trees.ts';
import { copyOutput, copyPaths, findMovableMentions, type SetupOutput } from './output-copies.ts';
import type { OwnRepository } from './own-repository.ts';
import { borrowedBy, writeOwnRepository } from './own-repository.ts';
import { bootTime, isThisBoot, readRecord, writeRecord } from './records.ts';
import { removePath, removeTrees } from './removal.ts';
import type { Recipe } from './setup-recipes.ts';
import { type SetupTraces, watchSetup } from './setup-watch.ts';
import { inSlot, layOut, type Slot, type Tools } from './slot.ts';

const SHARED = 'shared';

interface Installation {
  slot: Slot;
  recipe: Recipe;
  head: Input;
  signal: AbortSignal;
}

/** One run of the command. */
interface Build extends Installation {
  isOwn: boolean;
  /** In the sandbox: where its downloads go. */
  downloads: string;
  /** What the user's own `setup` downloaded. */
  given: string[];
}

/** Keeps outputs in `outputs/<key>/shared`, or under a slot's name where they cannot be moved. */
export function createSetupOutputs(tools: Tools, jobs: Jobs, pool: string) {
  const { vault, programs } = tools;
  const outputs = join(pool, 'outputs');
  const evicted = `evicted-${nanoid(8)}-`;
  const afterFirst = createFirstRuns();
  const inTurn = pLimit(Math.max(2, availableParallelism()));
  const jobsOf = (slot: Slot): string => join(pool, 'jobs', slot.name);
  // Every lease asks, and a record lists each file that `setup` read.
  const records = new Map<string, SetupOutput>();
  const stored = (key: string, owner: string): SetupOutput | undefined => {
    const path = join(outputs, key, `${owner}.json`);
    const output = existsSync(path) ? (records.get(path) ?? readRecord<SetupOutput>(path)) : undefined;
    if (output) records.set(path, output);
    return output && isThisBoot(output) ? output : undefined;
  };
  const storedUnder = (key: string): SetupOutput[] =>
    diskFiles
      .list(join(outputs, key))
      .flatMap((name) => (name.endsWith('.json') && stored(key, name.slice(0, -5))) || []);

  /** Puts the output into a slot that has none, and leaves the slot at the tree that it was built from. */
  function install(installation: Installation): Promise<SetupOutput | SetupFailure> {
    const { slot, recipe, signal } = installation;
    const run = async (): Promise<SetupOutput | SetupFailure> => {
      const output = stored(recipe.key, SHARED) ?? stored(recipe.key, slot.name);
      if (!output) return build(installation);
      await layOut(vault, slot, output.builtFrom, signal);
      await copyOutput(programs, slot, { output, paths: output.roots }, signal);
      return output;
    };
    // The others wait for the first, to learn whether its output can be copied.
    return afterFirst({ key: recipe.key, signal, isFirst: () => storedUnder(recipe.key).length === 0, run });
  }

  async function build(installation: Installation): Promise<SetupOutput | SetupFailure> {
    const { recipe } = installation;
    const { own } = recipe;
    const isOwn = own?.head.files === recipe.tree;
    const given = own && !isOwn ? await ownDownloads(installation, own) : [];
    if ('setupFailed' in given) return given;
    const place = `outputs/${recipe.key}/downloads-${nanoid(8)}`;
    // Its repository must hold no model's work either.
    const head = own && isOwn ? own.head : installation.head;
    let result: SetupOutput | SetupFailure | undefined;
    try {
      result = await runAndKeep({ ...installation, head, isOwn, given, downloads: join(pool, place) });
      return result;
    } finally {
      if (recipe.setup.confinement && (!result || 'setupFailed' in result)) await removePath(programs, pool, place);
    }
  }

  /** Other trees have no credentials, and find private packages among these. */
  async function ownDownloads(
    installation: Installation,
    own: NonNullable<Recipe['own']>,
  ): Promise<string[] | SetupFailure> {
    const [known] = storedUnder(own.key);
    if (known) return known.downloads ?? [];
    const recipe = { ...installation.recipe, key: own.key, tree: own.head.files, candidate: undefined };
    const output = await install({ ...installation, recipe });
    if ('setupFailed' in output) return output;
    await removeTrees(programs, installation.slot.work, output.roots);
    return output.downloads ?? [];
  }

  async function runAndKeep(installation: Build): Promise<SetupOutput | SetupFailure> {
    const { slot, recipe, signal } = installation;
    await layOut(vault, slot, recipe.tree, signal);
    await writeOwnRepository(tools, slot, repositoryOf(installation), signal);
    // What is built from a candidate serves no other tree.
    const tracesSince = recipe.candidate ? undefined : await watchSetup(tools, slot, recipe.tree, signal);
    let running: Promise<SetupFailure | undefined> | undefined;
    const turn = inTurn(() => {
      running = runCommand(installation);
      return running;
    });
    // An abort leaves the queue at once, but waits for a command that has started to be ended.
    const failure = await abortable(turn, signal).catch(async (error) => {
      await running;
      throw error;
    });
    return failure ?? keepOutput(installation, await tracesSince?.());
  }

  async function runCommand(build: Build): Promise<SetupFailure | undefined> {
    const { slot, recipe, signal, isOwn, downloads, given } = build;
    signal.throwIfAborted();
    const { command, timeoutMs, confinement, shownAt } = recipe.setup;
    const folder = join(jobsOf(slot), nanoid(8));
    const job = await jobs.start({
      folder,
      argv: stepArgv(`exec 2>&1; ${command}`),
      cwd: shownAt ?? slot.work,
      credentials: false,
      timeoutMs,
      confinement: confinement && {
        ...confinement,
        purpose: isOwn ? 'own-setup' : 'setup',
        registries: recipe.own?.registries,
        keepsDownloadsIn: downloads,
        downloads: given,
        ...(shownAt && { workspace: { folder: slot.work, layers: [] } }),
        writable: [...confinement.writable, slot.work],
        readable: [...confinement.readable, ...borrowedBy(repositoryOf(build))],
      },
    });
    const { outcome, exitCode, stdoutPath, stderrPath } = await job.wait(signal).catch(async (error) => {
      await jobs.end(folder);
      throw error;
    });
    // A failed command's output is quoted to people and to models.
    for (const log of [stdoutPath, stderrPath]) await openDownloads(programs, downloads, signal).strikeCredentials(log);
    if (outcome === 'exited' && exitCode === 0) return undefined;
    if (outcome === 'ended' || outcome === 'lost') {
      throw new CampaignError('INFRASTRUCTURE_FAILED', '`setup` was stopped from outside. Resume to run it again.');
    }
    const ending = outcome === 'timeout' ? `timed out after ${timeoutMs / 1000} s` : `exited with ${exitCode}`;
    const note = !isOwn && recipe.setup.withheld ? `${recipe.setup.withheld}\n` : '';
    appendFileSync(stdoutPath, `${diskFiles.read(stderrPath) ?? ''}\nsetup ${ending}\n${note}`);
    return { setupFailed: { logPath: stdoutPath } };
  }

  async function keepOutput(build: Build, traces?: SetupTraces): Promise<SetupOutput> {
    const { reads, rewritten: undone } = { ...traces };
    const { slot, recipe, signal, isOwn, downloads, given } = build;
    // Changes to tracked files are undone: the tree that is scored has to be the tree that is committed.
    await layOut(vault, slot, recipe.tree, signal);
    const untracked = await vault.git(['ls-files', '-z', '--others', '--directory'], inSlot(slot, signal));
    const roots = splitRecords(untracked).map((path) => path.replace(/\/$/, ''));
    const copy = join(outputs, recipe.key, nanoid(8));
    mkdirSync(copy, { recursive: true });
    await copyPaths(programs, { from: slot.work, to: copy, paths: roots }, signal);

    const downloaded = openDownloads(programs, downloads, signal);
    const [hasDownloads, heldCredentials] = await Promise.all([downloaded.tidy(), downloaded.strikeCredentials(copy)]);
    downloaded.forgetCredentials();
    const findMentions = async () =>
      hasDownloads && (await downloaded.pointsAt(slot)) ? undefined : findMovableMentions(programs, copy, slot, signal);
    const [namedIn, bytes, downloadedBytes, hardLinked] = await Promise.all([
      recipe.setup.shownAt ? [] : findMentions(),
      diskOf(programs, copy),
      hasDownloads ? diskOf(programs, downloads) : 0,
      programs.attempt(['find', slot.work, '-type', 'f', '-links', '+1'], { signal }),
    ]);
    // pnpm and uv link to a cache of the user's, which an occupant must not be able to write through.
    if (heldCredentials || hardLinked.stdout.length > 0) {
      await removeTrees(programs, slot.work, roots);
      await copyPaths(programs, { from: copy, to: slot.work, paths: roots }, signal);
    }
    const origin = { slot: slot.name, namedIn: namedIn ?? [] };
    const supplies = hasDownloads && { downloads: [downloads, ...given], ownKey: isOwn ? undefined : recipe.own?.key };
    const output = {
      boot: bootTime(),
      key: recipe.key,
      builtFrom: recipe.tree,
      roots,
      reads,
      undone: undone?.length ? undone : undefined,
      copy,
      bytes,
      downloadedBytes,
      origin,
      ...supplies,
    };
    writeRecord(join(outputs, recipe.key, `${namedIn ? SHARED : slot.name}.json`), output);
    records.clear();
    return output;
  }

  return {
    install,
    storedUnder,
    shared: (key: string): SetupOutput | undefined => stored(key, SHARED),
    /** Ends a `setup` that a killed coordinator left running in this slot. */
    async endStray(slot: Slot): Promise<void> {
      if (existsSync(jobsOf(slot))) await jobs.endAll(jobsOf(slot));
    },
    /** Renames every other output at once, so that no lease can find half of one, and returns their paths in the pool. */
    evict: (wanted: Set<string | undefined>): RawPath[] =>
      diskFiles
        .list(outputs)
        .filter((name) => !wanted.has(name) && !name.startsWith(evicted))
        .map((name) => {
          const path = `outputs/${evicted}${nanoid(8)}`;
          renameSync(join(outputs, name), join(pool, path));
          return path;
        }),
  };
}

const repositoryOf = ({ head, recipe }: Installation): OwnRepository => ({
  head,
  files: recipe.tree,
  committed: head.clone && recipe.candidate,
  shownAt: recipe.setup.shownAt,
});

export type SetupOutputs = ReturnType<typeof createSetupOutputs>;
