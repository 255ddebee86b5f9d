import { isAbsolute, join, posix } from 'node:path';
import { CampaignError } from '../../../machines/errors.ts';
import { isWithin } from '../../../machines/paths.ts';
import { realPath } from '../../disk/real-path.ts';
import { type CheckoutReader, recordsIn } from '../checkout-reader.ts';
import { editsFromDisk, fileFinder } from '../disk-edits.ts';
import { mapPaced } from '../pace.ts';
import type { PrivateStore } from '../private-store.ts';
import { isStorable, type RawPath, toText } from '../raw-path.ts';
import { editTree } from '../tree-edits.ts';

const LIMITS = { files: 10_000, bytes: 256 * 2 ** 20 };

export interface Inclusion {
  /** Paths, folders and globs of ignored files that each workspace gets. */
  include: string[];
  /** Where in the checkout they start. */
  folder: string;
  /** The plan's folders of held-out tests, by absolute path. */
  holdouts: string[];
}

/** Freezes the files that `include` names as a tree of their own. Null when it names none. */
export async function importIncluded(
  vault: PrivateStore,
  checkout: CheckoutReader,
  inclusion: Inclusion,
): Promise<string | null> {
  if (inclusion.include.length === 0) return null;
  const found = new Set<RawPath>();
  for (const entry of inclusion.include) for (const path of await filesOf(checkout, entry, inclusion)) found.add(path);
  const look = fileFinder(checkout.root);
  const bytes = (await mapPaced(found, (path) => look(path)?.size ?? 0)).reduce((sum, size) => sum + size, 0);
  if (found.size > LIMITS.files || bytes > LIMITS.bytes) {
    throw new CampaignError(
      'BAD_PLAN',
      `\`include\` names ${found.size} files of ${Math.ceil(bytes / 2 ** 20)} MiB. The limits are ${LIMITS.files} files ` +
        `and ${LIMITS.bytes / 2 ** 20} MiB. Have \`setup\` install packages, and open large data with \`sandbox.readable\`.`,
    );
  }
  return editTree(vault, null, await editsFromDisk(checkout.root, [...found]));
}

async function filesOf(checkout: CheckoutReader, entry: string, { folder, holdouts }: Inclusion): Promise<RawPath[]> {
  const { root } = checkout;
  const refuse = (cause: string) =>
    new CampaignError('BAD_PLAN', `The \`include\` entry ${JSON.stringify(entry)} ${cause}.`);
  const heldOut = holdouts.map(realPath);
  const requireInside = (path: string): void => {
    const real = realPath(join(root, path));
    if (!isWithin(real, root))
      throw refuse(`leads outside the checkout, to ${real}. Copy the file in, or open it with \`sandbox.readable\``);
    if (heldOut.some((holdout) => isWithin(real, holdout)))
      throw refuse(`leads into held-out tests, at ${path}. Name only files that units may read`);
  };
  if (isAbsolute(entry) || /^~(\/|$)/.test(entry)) throw refuse('leads outside the checkout. Give a relative path');
  const pattern = posix.join(folder, entry).replace(/\/$/, '');
  requireInside(pattern);

  const list = async (...flags: string[]) =>
    recordsIn(await checkout.ask('ls-files', '-z', ...flags, '--', `:(glob)${pattern}`, `:(glob)${pattern}/**`));
  const files = (await list('--others', '--ignored', '--exclude-standard')).filter(isStorable);
  if (files.length === 0) {
    if ((await list('--cached')).length > 0)
      throw refuse('is tracked, so every workspace has it already. Remove the entry');
    if ((await list('--others')).length > 0)
      throw refuse('matches no file that Git ignores. Commit the file, or ignore it');
    throw refuse(`matches nothing in ${join(root, folder)}. Correct or remove it`);
  }
  if (files.length <= LIMITS.files) await mapPaced(files, (path) => requireInside(toText(path)));
  return files;
}
