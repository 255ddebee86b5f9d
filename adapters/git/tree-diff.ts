import type { FileChange } from '../../machines/round/change.ts';
import { forEachPaced } from './pace.ts';
import type { PrivateStore } from './private-store.ts';
import { splitRecords, toText } from './raw-path.ts';
import { MODES } from './tree-entries.ts';

export const APPLICABLE = ['-r', '-p', '--binary', '--no-renames'];

const NEWLINE = 10;
const KINDS: Record<string, FileChange['kind']> = { A: 'added', D: 'deleted' };

export async function diffTrees(store: PrivateStore, from: string, to: string): Promise<FileChange[]> {
  const output = await store.recall(['diff-tree', '-r', '-z', '--no-renames', '--raw', '-p', '-U0', from, to]);
  if (output.length === 0) return [];
  const patchStart = output.indexOf('\0\0') + 2;
  const records = splitRecords(output.subarray(0, patchStart - 1));
  const changes: FileChange[] = [];
  const sections: FileChange[] = [];
  for (let index = 0; index < records.length; index += 2) {
    const [oldMode, newMode, , , status = ''] = (records[index] ?? '').slice(1).split(' ');
    const kind = KINDS[status] ?? 'modified';
    const opaque = (kind === 'modified' && oldMode !== newMode) || [oldMode, newMode].includes(MODES.link);
    const change = { path: toText(records[index + 1] ?? ''), kind, opaque, addedLines: [], removedCount: 0 };
    changes.push(change);
    // The patch shows a change of type as a deletion and an addition.
    sections.push(...(status === 'T' ? [change, change] : [change]));
  }
  await readPatch(output.subarray(patchStart), sections.values());
  return changes;
}

/** A patch that `git apply` takes, binary files included, with nothing of the folders in `without`. */
export const patchBetween = (store: PrivateStore, from: string, to: string, without: string[]): Promise<Buffer> =>
  store.git(['diff-tree', ...APPLICABLE, from, to, '--', ...without.map((path) => `:(exclude,literal)${path}`)], {
    env: { GIT_LITERAL_PATHSPECS: '0' },
  });

async function readPatch(patch: Buffer, sections: Iterator<FileChange, undefined>): Promise<void> {
  let change: FileChange | undefined;
  let inHunks = false;
  let previous = '';
  let unterminated: string | undefined;
  await forEachPaced(linesOf(patch), (line) => {
    const text = line.slice(1).replace(/^\uFEFF|\r$/g, '');
    if (line.startsWith('diff --git ')) {
      change = sections.next().value;
      inHunks = false;
    } else if (line.startsWith('@@')) inHunks = true;
    else if (change && !inHunks) change.opaque ||= line.startsWith('Binary files ');
    else if (change && line.startsWith('-')) change.removedCount++;
    else if (change && line.startsWith('+')) {
      // Appending to a file with no final line break leaves its last line as it was.
      if (text === unterminated) change.removedCount--;
      else change.addedLines.push(text);
    }
    unterminated = line.startsWith('\\') ? previous : undefined;
    previous = text;
  });
}

function* linesOf(patch: Buffer): Generator<string> {
  for (let start = 0, end = patch.indexOf(NEWLINE); end >= 0; start = end + 1, end = patch.indexOf(NEWLINE, start)) {
    yield patch.toString('utf8', start, end);
  }
}
