import { resolutionFlaw } from '../../machines/round/resolution.ts';
import type { Vault } from '../ports/vault.ts';
import type { Contract } from '../records/records.ts';

/** Why a tree is no replay of its checkpoint, as far as that can be told without judgement. */
export async function findBadResolution(
  vault: Vault,
  { input, replay }: Pick<Contract, 'input' | 'replay'>,
  tree: string,
): Promise<string | null> {
  if (!replay) return null;
  const changes = await vault.diff(input, tree);
  const paths = [...new Set([...replay.conflicts, ...changes.map(({ path }) => path)])];
  if (paths.length === 0) return null;
  const trees = [replay.ancestor, replay.upstream, replay.checkpoint, replay.merged, tree];
  const versions = await Promise.all(
    trees.map(async (each) => new Map((await vault.readFiles(each, paths)).map(({ path, bytes }) => [path, bytes]))),
  );
  const added = changes.flatMap(({ addedLines }) => addedLines.map((line) => line.trim()));
  for (const path of paths) {
    const files = versions.map((each) => each.get(path));
    // A binary file cannot hold both sides.
    if (files.some((bytes) => bytes?.includes(0))) continue;
    const [ancestor, upstream, checkpoint, merged, resolved] = files.map(
      (bytes) => bytes && Buffer.from(bytes).toString(),
    );
    const flaw = resolutionFlaw({ path, ancestor, upstream, checkpoint, merged, resolved }, added);
    if (flaw) return flaw;
  }
  return null;
}
