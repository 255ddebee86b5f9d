import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { diskFiles } from '../../disk/disk-files.ts';
import { LFS } from '../filters.ts';
import { frozen } from '../frozen.ts';
import { editTree, type TreeEdit } from '../tree-edits.ts';
import type { Converter } from './scratch.ts';
import { isAttributesFile, type Reach, reachOf } from './settings.ts';
import { isFileWrite, toStoredForm } from './stored-form.ts';
import { toWorkingForm, type WorkingForm } from './working-form.ts';

/** Turns whole trees from one form into the other, so that a filter runs once for a tree and not once for a workspace. */
export interface Conversions {
  toWorking(tree: string): Promise<WorkingForm>;
  /** The same for a submodule's tree. The user's filters are the outer repository's, so only Git LFS applies. */
  submoduleToWorking(tree: string): Promise<WorkingForm>;
  /** Applies edits in working form to a stored tree. Throws `ConversionError` unless the result can be laid out again. */
  toStored(tree: string, edits: TreeEdit[]): Promise<string>;
}

export function createConversions(converter: Converter, base: string): Conversions {
  const { vault, settings, folder } = converter;
  // A candidate can bring the first attributes, and the campaign may be resumed before it is scored.
  const widened = join(folder, 'attributes-changed');
  const reach = (): Reach => (existsSync(widened) ? 'anything' : settings.reach);
  const running = new Map<string, Promise<WorkingForm>>();

  async function once(name: string, tree: string, convert: () => Promise<WorkingForm>): Promise<WorkingForm> {
    if (reach() !== 'anything') return { tree, filtered: [] };
    const form = running.get(name) ?? frozen(join(folder, `${name}.json`), convert).finally(() => running.delete(name));
    running.set(name, form);
    return form;
  }

  const toWorking = (tree: string): Promise<WorkingForm> =>
    once(tree, tree, async () =>
      toWorkingForm(converter, tree, tree === base ? undefined : { stored: base, form: await toWorking(base) }),
    );

  async function needsConversion(edits: TreeEdit[]): Promise<boolean> {
    for (const edit of edits.filter(isFileWrite).filter(isAttributesFile)) {
      if (reach() !== 'anything' && reachOf(Buffer.from(await edit.read()).toString()) !== 'nothing')
        diskFiles.writeDurably(widened, '');
    }
    if (reach() !== 'crlf-to-lf') return reach() === 'anything' && edits.length > 0;
    for (const { read } of edits.filter(isFileWrite)) if ((await read()).includes(0x0d)) return true;
    return false;
  }

  return {
    toWorking,
    submoduleToWorking(tree) {
      const own = { ...settings, localAttributes: '', filters: settings.filters.filter(({ name }) => name === LFS) };
      return once(`submodule-${tree}`, tree, () => toWorkingForm({ ...converter, settings: own }, tree));
    },
    async toStored(tree, edits) {
      if (!(await needsConversion(edits))) return editTree(vault, tree, edits);
      const stored = await toStoredForm(converter, base, tree, edits);
      await toWorking(stored);
      return stored;
    },
  };
}
