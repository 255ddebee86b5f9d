import { randomUUID } from 'node:crypto';
import { CampaignError } from '../../machines/errors.ts';
import type { PrivateStore } from './private-store.ts';
import { quote, type RawPath } from './raw-path.ts';
import { MODES } from './tree-entries.ts';

export type TreeEdit =
  | { path: RawPath; remove: true }
  | { path: RawPath; mode: string; id: string }
  | { path: RawPath; mode: string; read(): Uint8Array | Promise<Uint8Array> };

/** Applies edits in order, in one process whose cost follows the edits and not the tree. Null starts from nothing. */
export async function editTree(store: PrivateStore, base: string | null, edits: TreeEdit[]): Promise<string> {
  if (base && edits.length === 0) return base;
  const start: TreeEdit[] = base ? [{ path: '', mode: MODES.folder, id: base }] : [];
  const answer = await store.line(['fast-import', '--quiet', '--done', '--depth=0'], {
    input: importStream([...start, ...edits]),
  });
  const tree = /^040000 tree (\w+)/.exec(answer)?.[1];
  if (!tree) throw new CampaignError('INFRASTRUCTURE_FAILED', `Git stored no tree. It answered: ${answer}`);
  return tree;
}

async function* importStream(edits: TreeEdit[]): AsyncGenerator<Uint8Array> {
  // The name makes each pack unique: Git fails when two identical large edits write the same pack at once.
  yield Buffer.from(`commit refs/draft\ncommitter ${randomUUID()} <> 0 +0000\ndata 0\n`);
  for (const edit of edits) {
    const path = quote(edit.path);
    if ('remove' in edit) yield Buffer.from(`D ${path}\n`);
    else if ('id' in edit) yield Buffer.from(`M ${edit.mode} ${edit.id} ${path}\n`);
    else {
      const content = await edit.read();
      yield Buffer.from(`M ${edit.mode} inline ${path}\ndata ${content.length}\n`);
      if (content.length > 0) yield content;
    }
  }
  // The reset leaves no ref to update, so that edits side by side share no lock.
  yield Buffer.from('ls ""\n\nreset refs/draft\n\ndone\n');
}
