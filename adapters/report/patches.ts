import { join } from 'node:path';
import { diskFiles, readPart } from '../disk/disk-files.ts';

const MOST_BYTES_PER_PATCH = 300_000;
const MOST_BYTES = 4_000_000;
const HEADER = 'diff --git ';

export interface FileDiff {
  path: string;
  added: number;
  removed: number;
  /** Without Git's file names and hashes, and without binary data. */
  lines: string[];
}

export interface Patch {
  files: FileDiff[];
  /** Why `files` is not all of it, if it is not. */
  omission: string | null;
}

/** Reads patches in the given order, until the report has no room for more. Paths are relative to `state`. */
export function readPatches(state: string, paths: string[]): Map<string, Patch> {
  const patches = new Map<string, Patch>();
  let room = MOST_BYTES;
  for (const path of new Set(paths)) {
    const size = diskFiles.size(join(state, path));
    const length = Math.min(size ?? 0, MOST_BYTES_PER_PATCH, room);
    room -= length;
    const omission =
      size === undefined
        ? `${path} is no longer in the state folder.`
        : size > length
          ? `The diff is too large to show in full, so files and counts are incomplete. It is ${path} in the state folder.`
          : null;
    patches.set(path, { files: length > 0 ? parsePatch(readPart(join(state, path), 0, length)) : [], omission });
  }
  return patches;
}

function parsePatch(text: string): FileDiff[] {
  const files: FileDiff[] = [];
  let part: 'header' | 'hunks' | 'binary' = 'header';
  for (const line of text.split('\n')) {
    const file = files.at(-1);
    if (line.startsWith(HEADER)) {
      files.push({ path: pathIn(line.slice(HEADER.length)), added: 0, removed: 0, lines: [] });
      part = 'header';
    } else if (file && line && part !== 'binary') {
      if (line.startsWith('@@')) part = 'hunks';
      if (line === 'GIT binary patch') part = 'binary';
      if (part === 'hunks' || !/^(index|---|\+\+\+) /.test(line)) file.lines.push(visible(line));
      if (part === 'hunks' && line.startsWith('+')) file.added += 1;
      if (part === 'hunks' && line.startsWith('-')) file.removed += 1;
    }
  }
  return files;
}

/** Patches have no renames, so the header is one name twice. Git quotes an unusual one as a C string. */
function pathIn(names: string): string {
  const name = names.slice(0, names.length >> 1);
  if (!name.startsWith('"')) return visible(name.slice('a/'.length));
  const unquoted = name.slice('"a/'.length, -1).replace(/(?:\\[0-7]{3})+|\\(["\\])/g, (octets, literal?: string) => {
    const bytes = octets.split('\\').slice(1);
    return literal ?? Buffer.from(bytes.map((octet) => Number.parseInt(octet, 8))).toString();
  });
  return visible(unquoted);
}

/** Code is spelled out, not cleaned: a reviewer has to see a character that reorders or hides what follows it. */
const visible = (line: string): string =>
  line.replace(
    /(?!\t|\r$)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`,
  );
