import { linesIn } from '../checkout-reader.ts';
import { type GitObject, makeObject, readObjects, storeObjects } from '../objects.ts';
import { forEachPaced, mapPaced } from '../pace.ts';
import { borrowing, type PrivateStore } from '../private-store.ts';
import { toBytes } from '../raw-path.ts';

export interface HistoryPart {
  store: PrivateStore;
  revisions: string[];
}

interface Flattening {
  /** The user's folder of objects. */
  objects: string;
  /** They go into the first part. */
  tags: string[];
  tree: string;
  /** The tree of a commit that gates compare with, as it may be seen, once it is in that store. */
  ownTreeOf(commit: string, store: PrivateStore): Promise<string> | undefined;
}

/** Stores the commits and tags with one tree for nearly all, so that old files cannot be read. Returns the new id of each. */
export async function flatten(
  parts: HistoryPart[],
  { objects, tags, tree, ownTreeOf }: Flattening,
): Promise<Map<string, string>> {
  const lent = borrowing(objects);
  const newIds = new Map<string, string>();
  const rewrite = ({ id, type, body }: GitObject, change: (headers: string[]) => string[]): GitObject => {
    const text = Buffer.from(body).toString('latin1');
    const end = text.includes('\n\n') ? text.indexOf('\n\n') : text.length - 1;
    const made = makeObject(type, toBytes(change(text.slice(0, end).split('\n')).join('\n') + text.slice(end)), tree);
    newIds.set(id, made.id);
    return made;
  };
  const commitHeaders = (headers: string[], own = tree): string[] => [
    `tree ${own}`,
    // A shallow clone lacks some parents.
    ...headers
      .flatMap((line) => (line.startsWith('parent ') && newIds.get(line.slice('parent '.length))) || [])
      .map((id) => `parent ${id}`),
    ...headers.filter((line) => /^(author|committer|encoding) /.test(line)),
  ];

  for (const [index, { store, revisions }] of parts.entries()) {
    const input = `${revisions.join('\n')}\n`;
    const ids = linesIn(await store.line(['rev-list', '--topo-order', '--reverse', '--stdin'], { ...lent, input }));
    const unseen = ids.filter((id) => !newIds.has(id));
    const trees = new Map<string, string | undefined>();
    await forEachPaced(unseen, (id) => ownTreeOf(id, store)?.then((own) => trees.set(id, own)));
    const made = await mapPaced(await readObjects(store, unseen, lent), (commit) =>
      rewrite(commit, (headers) => commitHeaders(headers, trees.get(commit.id))),
    );
    const annotated = index === 0 ? [...new Set(tags)].filter((id) => !newIds.has(id)) : [];
    const [bodies, targets] = await Promise.all([
      readObjects(store, annotated, lent),
      readObjects(
        store,
        annotated.map((id) => `${id}^{commit}`),
        lent,
      ),
    ]);
    const madeTags = bodies.map((tag, at) =>
      rewrite(tag, (headers) => [`object ${newIds.get(targets[at]?.id ?? '')}`, 'type commit', ...headers.slice(2)]),
    );
    await storeObjects(store, [...made, ...madeTags]);
  }
  return newIds;
}
