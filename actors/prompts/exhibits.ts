import { isTestFile } from '../../machines/round/test-conventions.ts';
import type { Exhibit } from '../ports/worker.ts';
import { enclose } from '../records/enclosures.ts';
import type { PatchVault } from '../records/evidence.ts';
import type { Packet } from '../records/packet.ts';
import { labelsFor } from './answers.ts';
import { cutShort } from './excerpt.ts';
import { fenced, paragraphs, section } from './markdown.ts';

const INLINE_PATCH_LENGTH = 30_000;

/** A candidate under the name that a prompt and its answer know it by. */
export interface Named {
  name: string;
  tree: string;
  caption?: string;
}

// Inside `.git`, a file is never taken for a part of the unit's work.
const exhibitPath = (name: string): string => `.git/candidates/${name}.patch`;

/** In the order of their hashes, which says nothing about their authors or their fitness. */
export const blindOrder = (trees: string[]): string[] => trees.toSorted();

export const lettered = (trees: string[]): Named[] =>
  labelsFor(trees.length).map((name, index) => ({ name, tree: trees[index] as string }));

/** The others, under the letters that they had while the chosen one was among them. */
export const rivalsBeside = (chosen: string | null, rivals: string[]): Named[] =>
  lettered(blindOrder([...new Set([chosen ?? [], rivals].flat())])).filter(({ tree }) => rivals.includes(tree));

/** Candidates as patches in a model's folder. Trees alone are given letters. */
export const exhibitsOf = (from: string, candidates: string[] | Named[]): Exhibit[] =>
  named(candidates).map(({ name, tree }) => ({ path: exhibitPath(name), from, to: tree }));

/** The same for its prompt, where a long patch is cut short. */
export async function exhibitsText(vault: PatchVault, from: string, candidates: string[] | Named[]): Promise<string> {
  const sections = named(candidates).map(async (one) =>
    candidateText(vault, one, await vault.readPatch(from, one.tree)),
  );
  return paragraphs(...(await Promise.all(sections)));
}

/** The first in full, and each other as its differences from the first, where that is half as long at most. */
export async function differencesText(vault: PatchVault, from: string, candidates: Named[]): Promise<string> {
  const [first] = candidates;
  const sections = candidates.map(async (one) => {
    const whole = await vault.readPatch(from, one.tree);
    if (!first || one === first) return candidateText(vault, one, whole);
    const difference = await vault.readPatch(first.tree, one.tree);
    if (difference.length > Math.min(whole.length / 2, INLINE_PATCH_LENGTH)) return candidateText(vault, one, whole);
    return difference
      ? candidateText(vault, one, difference, `It is candidate ${first.name} with these changes on top.`)
      : candidateText(vault, one, '', `It is the same as candidate ${first.name}.`);
  });
  return paragraphs(...(await Promise.all(sections)));
}

/** The work in a model's folder. Tests come last, and the final pass, which has those of every phase, only counts them. */
export async function changeText(vault: PatchVault, packet: Packet, from: string, to: string): Promise<string> {
  if (from === to) return '';
  const files = (await vault.readPatch(from, to)).split(/^(?=diff --git )/m);
  const tests = files.filter((file) => isTestFile(/^diff --git "?a\/(.*?)"? "?b\//.exec(file)?.[1] ?? ''));
  const source = files.filter((file) => !tests.includes(file));
  const omitsTests = packet.phase === null && source.length > 0 && tests.length > 0;
  const path = enclose(packet.enclosures, 'change.patch', { from, to });
  return paragraphs(
    `The whole patch is ${path} in your folder.${omitsTests ? ` Its ${tests.length === 1 ? 'test file is' : `${tests.length} test files are`} left out here.` : ''}`,
    patchText([...source, ...(omitsTests ? [] : tests)].join(''), path),
    droppedText(vault, to),
    doubtText(vault, to),
  );
}

const named = (candidates: (string | Named)[]): Named[] =>
  candidates.map((one, index) =>
    typeof one === 'string' ? { name: labelsFor(index + 1)[index] as string, tree: one } : one,
  );

const candidateText = (vault: PatchVault, { name, tree, caption }: Named, patch: string, relation = ''): string =>
  section(
    `Candidate ${name}`,
    caption,
    `${relation} ${relation ? 'Its own' : 'The'} whole patch is ${exhibitPath(name)} in your folder.`.trim(),
    patch && patchText(patch, exhibitPath(name)),
    droppedText(vault, tree),
    doubtText(vault, tree),
  );

const patchText = (patch: string, path: string): string =>
  fenced(patch.length > INLINE_PATCH_LENGTH ? cutShort(patch, INLINE_PATCH_LENGTH, path) : patch);

function droppedText(vault: PatchVault, tree: string): string {
  const dropped = vault.droppedFrom(tree);
  return dropped.length > 0
    ? `Its author also changed these paths. Those changes were dropped, so it has to be whole without them:\n\n${fenced(dropped.join('\n'))}`
    : '';
}

function doubtText(vault: PatchVault, tree: string): string {
  const doubt = vault.doubtOn(tree);
  return doubt ? `Check that its green run is real. ${doubt}` : '';
}
