import { readFileSync } from 'node:fs';
import { LFS, writesIntoRepository } from '../filters.ts';
import { ownLfsStore, parsePointer, readLfsObject } from '../lfs.ts';
import { makeObject } from '../objects.ts';
import { onDisk, type RawPath, toText } from '../raw-path.ts';
import { editTree, type TreeEdit } from '../tree-edits.ts';
import { changedEntries, listTree } from '../tree-entries.ts';
import { ConversionError } from './conversion-error.ts';
import { type Converter, withScratch } from './scratch.ts';
import { isAttributesFile } from './settings.ts';

/** The ids of a filtered file's two forms. */
export interface FilteredFile {
  path: RawPath;
  stored: string;
  working: string;
}

/** A tree with its files as a checkout gives them. */
export interface WorkingForm {
  tree: string;
  filtered: FilteredFile[];
}

type Entry = { path: RawPath; mode: string; id: string };

const ABSENT = '000000';

/** With `known`, only what differs from that tree is converted. */
export async function toWorkingForm(
  converter: Converter,
  tree: string,
  known?: { stored: string; form: WorkingForm },
): Promise<WorkingForm> {
  const { vault } = converter;
  const changes = known && (await changedEntries(vault, known.stored, tree));
  if (!known || !changes || changes.some(isAttributesFile))
    return convert(converter, tree, await listTree(vault, tree), { tree, filtered: [] });
  const changed = new Set(changes.map(({ path }) => path));
  const present = changes.filter(({ mode }) => mode !== ABSENT);
  const removals = changes.filter(({ mode }) => mode === ABSENT).map(({ path }): TreeEdit => ({ path, remove: true }));
  return convert(converter, tree, present, {
    tree: await editTree(vault, known.form.tree, [...removals, ...present]),
    filtered: known.form.filtered.filter(({ path }) => !changed.has(path)),
  });
}

const convert = (converter: Converter, tree: string, entries: Entry[], start: WorkingForm): Promise<WorkingForm> =>
  withScratch(converter, tree, async (scratch) => {
    const { vault, settings } = converter;
    const files = entries.filter(({ mode }) => mode.startsWith('100'));
    const attributes = await scratch.attributesOf(files.map(({ path }) => path));
    const filterOf = (path: RawPath) =>
      settings.filters.find(({ name }) => name === attributes.get(path)?.filter)?.name;
    const addsCr = settings.lineEndings.some(([, value]) => value === 'true' || value === 'crlf');
    const converted = files.filter(({ path }) => {
      const { eol, ident, 'working-tree-encoding': encoding } = attributes.get(path) ?? {};
      return addsCr || eol === 'crlf' || ident || encoding || filterOf(path);
    });
    for (const { path } of converted) refuseWriter(path, filterOf(path));
    await scratch.convert(
      ['checkout-index'],
      converted.map(({ path }) => path),
    );

    const filtered = [...start.filtered];
    const edits = converted.map(
      ({ path, mode, id }): TreeEdit => ({
        path,
        mode,
        read() {
          const laid = readFileSync(onDisk(scratch.work, path));
          const content = filterOf(path) === LFS ? fromLfs(converter, path, laid) : laid;
          const working = filterOf(path) ? makeObject('blob', content, id).id : id;
          if (working !== id) filtered.push({ path, stored: id, working });
          return content;
        },
      }),
    );
    return { tree: await editTree(vault, start.tree, edits), filtered };
  });

export function refuseWriter(path: RawPath, filter: RawPath | undefined): void {
  if (!filter || !writesIntoRepository(filter)) return;
  throw new ConversionError(
    `${toText(path)} has the filter ${filter}, which writes into the repository that it runs in. ` +
      'Run the campaign in a plain clone, where that filter is not set up.',
  );
}

function fromLfs({ vault, settings }: Converter, path: RawPath, stored: Uint8Array): Uint8Array {
  const pointer = parsePointer(stored);
  if (!pointer) return stored;
  if (pointer.hasExtension)
    throw new ConversionError(
      `${toText(path)} needs an extension of Git LFS, and those are not run. Store it without one.`,
    );
  const content = readLfsObject([ownLfsStore(vault), ...settings.lfsStores], pointer.oid);
  if (content) return content;
  throw new ConversionError(
    `${toText(path)} is in Git LFS, and its content is not on this machine. Run \`git lfs pull --include= --exclude=\`, then try again.`,
  );
}
