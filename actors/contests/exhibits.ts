import { join } from 'node:path';
import { keepPatch, patchText } from '../campaign/packet.ts';
import type { Resources } from '../campaign/resources.ts';
import { paragraphs, section } from '../prompts/markdown.ts';
import { labelsFor } from './answers.ts';

// Inside `.git`, a file is never taken for a part of the unit's work.
const exhibitPath = (label: string): string => `.git/candidates/${label}.patch`;

/** In the order of their hashes, which says nothing about their authors or their fitness. */
export const blindOrder = (trees: string[]): string[] => trees.toSorted();

/** Candidates for a prompt, under letters. A long patch is cut short there, and whole in the workspace. */
export async function exhibitsText(
  resources: Resources,
  input: string,
  trees: string[],
  captions: string[] = [],
): Promise<string> {
  const sections = labelsFor(trees.length).map(async (label, index) =>
    section(
      `Candidate ${label}`,
      captions[index],
      `The whole patch is ${exhibitPath(label)} in your folder.`,
      await patchText(resources, input, trees[index] as string),
    ),
  );
  return paragraphs(...(await Promise.all(sections)));
}

export async function layExhibits(
  resources: Resources,
  workspace: string,
  input: string,
  trees: string[],
): Promise<void> {
  const { files, state } = resources;
  for (const [index, label] of labelsFor(trees.length).entries()) {
    const patch = await keepPatch(resources, input, trees[index] as string);
    files.write(join(workspace, exhibitPath(label)), files.readBytes(join(state, patch)) ?? '');
  }
}
