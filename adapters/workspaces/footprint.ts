import { dirname } from 'node:path';
import type { DiskUse } from '../../actors/ports/worker.ts';
import { parentOf } from '../git/raw-path.ts';
import { listTree } from '../git/tree-entries.ts';
import type { Programs } from '../processes/programs.ts';
import { isInstalled } from './manifests.ts';
import { KEPT_OWN_BUILDS, type SetupOutput } from './output-copies.ts';
import type { Form, Tools } from './slot.ts';

const BLOCK_BYTES = 4096;
const INDEX_ENTRY_BYTES = 90;

/** The disk that a checkout takes. */
export interface TreeSize {
  files: number;
  /** Its two indexes, the occupant's and the runtime's. */
  indexes: number;
  /** The campaign's repositories, which all checkouts share. */
  stores: number;
}

export async function sizeOfTree({ vault, programs }: Tools, tree: string): Promise<TreeSize> {
  const [entries, stores] = await Promise.all([listTree(vault, tree, '-l'), diskOf(programs, dirname(vault.folder))]);
  const folders = new Set(entries.map(({ path }) => parentOf(path))).size;
  const blocks = entries.reduce((sum, { bytes }) => sum + Math.ceil(bytes / BLOCK_BYTES), folders);
  return { files: blocks * BLOCK_BYTES, indexes: 2 * entries.length * INDEX_ENTRY_BYTES, stores };
}

/** What cannot be read is left out. */
export async function diskOf(programs: Programs, folder: string): Promise<number> {
  const { stdout } = await programs.attempt(['du', '-sk', folder]);
  return (Number.parseInt(stdout.toString(), 10) || 0) * 1024;
}

export function diskUseOf(
  form: Form,
  { files, indexes, stores }: TreeSize,
  output?: SetupOutput,
): Omit<DiskUse, 'mostChecks'> {
  const { bytes = 0, downloadedBytes = 0, roots = [] } = { ...output };
  // A `setup` that builds runs again for candidates.
  const outputs = roots.every(isInstalled) ? 1 : 1 + KEPT_OWN_BUILDS;
  const [checkout, shared] = [files + indexes, stores + outputs * (bytes + downloadedBytes)];
  const copy = checkout + bytes;
  return {
    // Tests mostly run in the copies that units have left.
    copy: { shared: shared + copy, unit: copy, check: 0 },
    lent: { shared, unit: checkout, check: copy },
    stack: { shared: shared + checkout, unit: indexes / 2, check: copy },
  }[form];
}
