import { statSync } from 'node:fs';
import { join } from 'node:path';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { parseJson } from '../text/json.ts';
import { linesIn } from './checkout-reader.ts';
import type { UserGit } from './user-git.ts';

const OLDEST_ANCESTOR = 200;

/** What tells a campaign's repository from any other, wherever it is moved and however its history is rewritten. */
interface CheckoutMarks {
  base: string;
  /** The base's parent and an older ancestor, which outlast an amend and a rebase. */
  ancestors: string[];
  /** Of `.git`, which keeps it when it is renamed. Null on a file system that cannot tell it from a later folder's. */
  inode: string | null;
}

const marksPath = (state: string): string => join(state, STATE_FOLDER.git.key('checkout.json'));

const readMarks = (state: string) =>
  orUndefined(() => parseJson(diskFiles.read(marksPath(state)) ?? '')) as CheckoutMarks | undefined;

function inodeOf(root: string): string | null {
  const stats = statSync(join(root, '.git'), { bigint: true, throwIfNoEntry: false });
  return stats?.birthtimeNs ? `${stats.ino}-${stats.birthtimeNs}` : null;
}

/** Whether this is the very checkout that the campaign last ran in, under whatever name. */
export function isSameCheckout(state: string, root: string): boolean {
  const inode = readMarks(state)?.inode;
  return Boolean(inode) && inode === inodeOf(root);
}

export async function markCheckout(git: UserGit, state: string, root: string, base: string): Promise<void> {
  const [known, inode] = [readMarks(state), inodeOf(root)];
  if (known?.base === base && known.inode === inode) return;
  const line = await git.probe('rev-list', '--first-parent', '--skip=1', `--max-count=${OLDEST_ANCESTOR}`, base);
  const found = linesIn(line ?? '').filter((_, index, all) => index === 0 || index === all.length - 1);
  const marks: CheckoutMarks = { base, ancestors: known?.base === base ? known.ancestors : found, inode };
  diskFiles.write(marksPath(state), JSON.stringify(marks));
}

/** Undefined when nothing is left to tell by, as for a campaign of an earlier release whose base was pruned. */
export async function isOwnRepository(
  git: UserGit,
  state: string,
  root: string,
  base: string,
): Promise<boolean | undefined> {
  if (isSameCheckout(state, root)) return true;
  const marks = readMarks(state);
  for (const commit of [base, ...(marks?.base === base ? marks.ancestors : [])])
    if (await git.probe('rev-parse', '--verify', '-q', `${commit}^{commit}`)) return true;
  return marks && false;
}
