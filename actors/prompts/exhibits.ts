import type { AgentOrder } from '../ports/worker.ts';
import type { PatchVault } from '../records/evidence.ts';
import { labelsFor } from './answers.ts';
import { clipped, fenced, paragraphs, section } from './markdown.ts';

const INLINE_PATCH_LENGTH = 30_000;

// Inside `.git`, a file is never taken for a part of the unit's work.
const exhibitPath = (label: string): string => `.git/candidates/${label}.patch`;

/** In the order of their hashes, which says nothing about their authors or their fitness. */
export const blindOrder = (trees: string[]): string[] => trees.toSorted();

/** Candidates as patches in a model's folder, under letters. */
export const exhibitsOf = (from: string, trees: string[]): AgentOrder['exhibits'] =>
  labelsFor(trees.length).map((label, index) => ({ path: exhibitPath(label), from, to: trees[index] as string }));

/** The same for its prompt, where a long patch is cut short. */
export async function exhibitsText(
  vault: PatchVault,
  from: string,
  trees: string[],
  captions: string[] = [],
): Promise<string> {
  const sections = labelsFor(trees.length).map(async (label, index) =>
    section(
      `Candidate ${label}`,
      captions[index],
      `The whole patch is ${exhibitPath(label)} in your folder.`,
      await patchText(vault, from, trees[index] as string),
    ),
  );
  return paragraphs(...(await Promise.all(sections)));
}

export async function patchText(vault: PatchVault, from: string, to: string): Promise<string> {
  const dropped = vault.droppedFrom(to);
  return paragraphs(
    fenced(clipped(await vault.readPatch(from, to), INLINE_PATCH_LENGTH)),
    dropped.length > 0 &&
      `Its author also changed these paths. Those changes were dropped, so it has to be whole without them:\n\n${fenced(dropped.join('\n'))}`,
  );
}
