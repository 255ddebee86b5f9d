import { statSync } from 'node:fs';
import { relative } from 'node:path';
import type { Holdout } from '../../actors/ports/vault.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { realPath } from '../disk/real-path.ts';
import type { Programs } from '../processes/programs.ts';
import { editsFromDisk } from './disk-edits.ts';
import type { PrivateStore } from './private-store.ts';
import { isStorable, splitRecords } from './raw-path.ts';
import { editTree } from './tree-edits.ts';
import { findEntry, MODES } from './tree-entries.ts';

export async function importHoldout(
  { vault, programs, root }: { vault: PrivateStore; programs: Programs; root: string },
  folder: string,
  base: string,
): Promise<Holdout> {
  const refuse = (cause: string) =>
    new CampaignError('BAD_PLAN', `The holdout ${folder} ${cause}. Name a folder that holds only the held-out tests.`);
  const real = realPath(folder);
  if (isWithin(root, real)) throw refuse('contains the whole repository');
  const path = isWithin(real, root) ? relative(root, real) : '';
  if (path && !isStorable(path)) throw refuse("is inside Git's own folder");
  if (path && (await findEntry(vault, base, path))?.mode === MODES.folder) return { path, overlay: null };
  if (!statSync(real, { throwIfNoEntry: false })?.isDirectory()) throw refuse('is not a folder');

  const found = await programs.run(['find', '.', '(', '-type', 'f', '-o', '-type', 'l', ')', '-print0'], { cwd: real });
  const files = splitRecords(found)
    .map((file) => file.slice('./'.length))
    .filter(isStorable);
  if (files.length === 0) throw refuse('has no files');
  return { path, overlay: await editTree(vault, null, await editsFromDisk(real, files)) };
}
