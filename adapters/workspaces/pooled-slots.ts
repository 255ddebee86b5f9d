import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { LimitFunction } from 'p-limit';
import type { LayoutTrees } from './layout-trees.ts';
import { type Contents, formOf } from './preparation.ts';
import { readRecord, writeRecord } from './records.ts';
import type { Recipe } from './setup-recipes.ts';
import type { Form, LeaseRecord, Slot } from './slot.ts';
import type { Workspace } from './workspaces.ts';

export interface PooledSlot {
  slot: Slot;
  /** All work on a slot goes through this, one piece at a time. */
  inTurn: LimitFunction;
  /** Set from the moment that the slot is chosen, whereas `lease` is set once it is ready. */
  holder?: string;
  lease?: LeaseRecord;
  /** Set while its holder is a test run, with the time since which it has been ready. */
  test?: { since?: number };
  contents?: Contents;
  recipe?: Recipe;
  /** The layers that it stands on, or is about to. */
  claims: string[];
}

export const heldBy = (key: string) => (pooled: PooledSlot) => pooled.holder === key;

/** What `setup` read is long, and is asked only of the output's own record. */
export const writeContents = (slot: Slot, { output, ...contents }: Contents): void =>
  writeRecord(slot.contentsRecord, { ...contents, output: output && { ...output, reads: undefined } });

/** The state folder may have moved since, with work in it that is not yet frozen. Each layer lies three deep in the pool. */
export function contentsOf(slot: Slot, pool: string): Contents | undefined {
  const contents = readRecord<Contents>(slot.contentsRecord);
  return contents && { ...contents, layers: contents.layers?.map((path) => join(pool, ...path.split('/').slice(-3))) };
}

export const claimsOf = ({ stack }: Contents): string[] => (stack ? [stack.top, stack.base] : []);

export const workspaceOf = (slot: Slot, { borrowed = [], output, shownAt, layers }: Contents): Workspace => ({
  path: slot.work,
  readable: borrowed,
  ...(shownAt && { shownAt }),
  ...(layers && { layers }),
  ...(output?.undone && { undone: output.undone }),
});

export function free(pooled: PooledSlot): void {
  rmSync(pooled.slot.leaseRecord, { force: true });
  pooled.holder = undefined;
  pooled.lease = undefined;
  pooled.test = undefined;
}

/** The key's own slot, or else the free one that needs the least work. One of another form would have to be laid out anew. */
export function bestSlot(
  pool: PooledSlot[],
  { key, form, trees, recipe }: { key: string; form: Form; trees: LayoutTrees; recipe: Recipe | undefined },
): PooledSlot | undefined {
  const readiness = ({ contents }: PooledSlot): number =>
    contents
      ? 4 * Number(contents.output?.key === recipe?.key) +
        2 * Number(contents.files === trees.files) +
        Number(contents.head.tree === trees.head.files)
      : -1;
  const fitting = pool.filter(({ contents }) => !contents || formOf(contents) === form);
  return (
    fitting.find(heldBy(key)) ??
    fitting.filter(({ holder }) => holder === undefined).sort((a, b) => readiness(b) - readiness(a))[0]
  );
}
