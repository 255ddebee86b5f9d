import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { orUndefined } from '../../errors/or-undefined.ts';
import { encrypts, type Filter, LFS } from '../filters.ts';
import { ownLfsStore, storeLfsObject } from '../lfs.ts';
import { lineOf, onDisk, parentOf, type RawPath, toText } from '../raw-path.ts';
import { editTree, type TreeEdit } from '../tree-edits.ts';
import { findEntry, listTree, MODES } from '../tree-entries.ts';
import { ConversionError } from './conversion-error.ts';
import { type Converter, withScratch } from './scratch.ts';
import { isAttributesFile } from './settings.ts';
import { refuseWriter } from './working-form.ts';

type FileWrite = Extract<TreeEdit, { read: unknown }>;

export const isFileWrite = (edit: TreeEdit): edit is FileWrite => 'read' in edit && edit.mode !== MODES.link;

/** Applies edits to a stored tree as `git add` would. Attributes are those of the result, never those on disk. */
export async function toStoredForm(
  converter: Converter,
  base: string,
  tree: string,
  edits: TreeEdit[],
): Promise<string> {
  const { vault, settings } = converter;
  const files = edits.filter(isFileWrite);
  const paths = files.map(({ path }) => path);
  const start = await editTree(
    vault,
    tree,
    edits.filter((edit) => !isFileWrite(edit) || isAttributesFile(edit)),
  );
  const stored = await withScratch(converter, start, async (scratch) => {
    const attributes = await scratch.attributesOf(paths);
    for (const { path, mode, read } of files) {
      const name = attributes.get(path)?.filter;
      const filter = settings.filters.find((known) => known.name === name);
      if (filter) await refuseUnsafe(converter, tree, path, filter);
      else if (name && encrypts(name))
        throw new ConversionError(
          `${toText(path)} would be committed in the clear: its filter ${name} is locked or not set up.`,
        );
      const content = await read();
      mkdirSync(onDisk(scratch.work, parentOf(path)), { recursive: true });
      writeFileSync(
        onDisk(scratch.work, path),
        filter?.name === LFS ? storeLfsObject(ownLfsStore(vault), content) : content,
        {
          mode: mode === MODES.executable ? 0o700 : 0o600,
        },
      );
    }
    await scratch.convert(['update-index', '--add', '--replace'], paths);
    return scratch.writeTree();
  });
  if (edits.some(isAttributesFile)) {
    // An attributes file may be filtered itself, and then reads differently once it is stored.
    const everyPath = (await listTree(vault, stored)).map(({ path }) => path);
    await refuseLostFilters(converter, everyPath, [base, tree], [start, stored]);
  } else if (tree !== base) {
    // An earlier candidate may have exempted a path that had no file yet.
    await refuseLostFilters(converter, paths, [base], [tree]);
  }
  return stored;
}

/** A filter is told the path and runs in the user's checkout, where that path must not lead it to anything else. */
async function refuseUnsafe(
  { vault, checkout }: Converter,
  tree: string,
  path: RawPath,
  filter: Filter,
): Promise<void> {
  refuseWriter(path, filter.name);
  if (filter.name === LFS || !(filter.process || `${filter.clean} ${filter.smudge}`.includes('%f'))) return;
  const inCheckout = (part: RawPath) => orUndefined(() => lstatSync(onDisk(checkout.root, part)));
  const misleads =
    path.startsWith('-') ||
    lineOf(path).some((part) => inCheckout(part)?.isSymbolicLink()) ||
    (inCheckout(path) && !(await findEntry(vault, tree, toText(path))));
  if (!misleads) return;
  throw new ConversionError(
    `The filter ${filter.name} could take ${toText(path)} for an option, or for a link or untracked file of the user's. Give it another name.`,
  );
}

/** Any filter but that of Git LFS may be what keeps a secret out of a commit. */
async function refuseLostFilters(
  converter: Converter,
  paths: RawPath[],
  before: string[],
  after: string[],
): Promise<void> {
  const guarded = paths.filter((path) => !isAttributesFile({ path }));
  const attributesIn = (trees: string[]) =>
    Promise.all(
      [...new Set(trees)].map((tree) => withScratch(converter, tree, (scratch) => scratch.attributesOf(guarded))),
    );
  const [earlier, later] = await Promise.all([attributesIn(before), attributesIn(after)]);
  for (const [path, { filter }] of earlier.flatMap((attributes) => [...attributes])) {
    if (!filter || filter === LFS || later.every((attributes) => attributes.get(path)?.filter === filter)) continue;
    if (encrypts(filter) || converter.settings.filters.some(({ name }) => name === filter))
      throw new ConversionError(`A change to .gitattributes takes the filter ${filter} off ${toText(path)}.`);
  }
}
