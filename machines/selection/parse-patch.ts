/** Changed lines that stand together, without their signs. */
export interface Edit {
  removed: string[];
  added: string[];
}

export interface PatchedFile {
  path: string;
  edits: Edit[];
  /** What lines cannot tell: a new mode, a rename, or the hashes of binary content. */
  facts: string[];
}

const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const FILE_HEADER = /^(?:---|\+\+\+) /;
const FACT = /^(?:new mode|deleted file mode|rename from|copy from) /;
const BINARY = /^(?:GIT binary patch|Binary files )/;

/** Reads a unified diff, with Git's headers or without, and skips whatever else it finds. */
export function parsePatch(patch: string): PatchedFile[] {
  const files = new Map<string, PatchedFile>();
  let path = '';
  let hashes = '';
  let edit: Edit | undefined;
  // Only a hunk's length tells a removed `-- comment` from the next file's header.
  let remaining = 0;

  function currentFile(): PatchedFile {
    const file = files.get(path) ?? { path, edits: [], facts: [] };
    files.set(path, file);
    return file;
  }

  function readHeader(line: string): void {
    const hunk = HUNK_HEADER.exec(line);
    remaining = hunk ? Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1) : 0;
    if (line.startsWith('diff --git ')) path = pathOf(line.slice(line.search(/ "?b\//) + 1));
    else if (FILE_HEADER.test(line) && !line.startsWith('/dev/null', 4)) path = pathOf(line.slice(4));
    else if (line.startsWith('index ')) hashes = line;
    else if (BINARY.test(line)) currentFile().facts.push(hashes);
    else if (FACT.test(line)) currentFile().facts.push(line);
  }

  for (const line of patch.split(/\r?\n/)) {
    const sign = line.charAt(0);
    if (sign === '\\') continue;
    if ((sign === '+' || sign === '-') && (remaining > 0 || !FILE_HEADER.test(line))) {
      if (!edit) {
        edit = { removed: [], added: [] };
        currentFile().edits.push(edit);
      }
      (sign === '+' ? edit.added : edit.removed).push(line.slice(1));
      remaining -= 1;
    } else {
      edit = undefined;
      if (sign === ' ' || sign === '') remaining -= 2;
      else readHeader(line);
    }
  }
  return [...files.values()];
}

const pathOf = (name: string): string => name.replace(/^"?[ab]\/|"?\t.*|"$/g, '');
