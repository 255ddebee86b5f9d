import assert from 'node:assert/strict';
import { readTree } from '../archive.js';
import { isRewritable } from '../relocate.js';

const BOOT_ID = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(?=\/)/;

/** A folder as an archive that tells nothing of this machine. `secrets` are texts that it must not hold. */
export function pack(root, facts, secrets) {
  const tree = readTree(root);
  // A prompt that a test finds is then one of the resumed run.
  for (const path of Object.keys(tree)) if (/^(go|prompt-.*)$/.test(path)) delete tree[path];
  for (const [path, entry] of Object.entries(tree)) {
    if (entry.bytes === undefined) continue;
    if (path.endsWith('.lock')) entry.bytes = entry.bytes.replace(/ on .*/, ' on host');
    if (path.endsWith('/job.claim')) entry.bytes = entry.bytes.replace(BOOT_ID, '00000000-0000-0000-0000-000000000000');
    assert(isRewritable(path, entry) || !entry.bytes.includes(root), `${path} cannot be moved to another folder.`);
  }
  const archive = { root, madeAt: Date.now(), facts, tree };
  const text = JSON.stringify(archive);
  for (const secret of secrets) assert(!text.includes(secret), `The fixture holds ${secret}.`);
  return archive;
}
