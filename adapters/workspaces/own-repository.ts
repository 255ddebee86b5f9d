import { copyFileSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { writeGitFolder } from '../git/git-folder.ts';
import type { InputCommit } from './input-stores.ts';
import { removePath } from './removal.ts';
import { inSlot, type Slot, type Tools, trustIndex } from './slot.ts';

const CONFIG = '[core]\nbare = false\nlogAllRefUpdates = true\n[commit]\ngpgSign = false\n[tag]\ngpgSign = false\n';

/** Gives a workspace a new `.git` with one commit. Whatever differs from it in `files` shows as uncommitted. */
export async function writeOwnRepository(
  { vault, programs }: Tools,
  slot: Slot,
  { head, files }: { head: InputCommit; files: string },
  signal: AbortSignal,
): Promise<void> {
  const folder = join(slot.work, '.git');
  await removePath(programs, slot.work, '.git');
  writeGitFolder(folder, {
    sampleId: head.commit,
    config: CONFIG,
    files: {
      'refs/heads/main': `${head.commit}\n`,
      'objects/info/alternates': `${head.objects}\n`,
      'info/exclude': readFileSync(slot.excludes),
    },
  });
  // Either way the index keeps what is known of each file, so the occupant's first `git status` reads none of them.
  const index = join(folder, 'index');
  if (files === head.tree) copyFileSync(slot.index, index);
  else {
    trustIndex(slot);
    await vault.git(['read-tree', '--reset', `--index-output=${index}`, head.tree], inSlot(slot, signal));
  }
  // From here on files can change again, so Git must reread those of this same second.
  utimesSync(slot.index, new Date(), new Date());
}
