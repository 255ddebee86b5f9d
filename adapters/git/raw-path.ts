/** A path with one character for each byte, so that a name that is not UTF-8 survives. */
export type RawPath = string;

// Most paths are the same in both forms, and a large tree has 100,000 of them.
const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

export const toRaw = (text: string): RawPath => (isAscii(text) ? text : Buffer.from(text).toString('latin1'));
export const toBytes = (raw: RawPath): Buffer => Buffer.from(raw, 'latin1');
export const toText = (raw: RawPath): string => (isAscii(raw) ? raw : toBytes(raw).toString());

/** The records of a program's NUL-terminated output. */
export const splitRecords = (output: Buffer): RawPath[] => output.toString('latin1').split('\0').slice(0, -1);

export const onDisk = (root: string, path: RawPath): Buffer => toBytes(`${toRaw(root)}/${path}`);
export const childOf = (folder: RawPath, name: RawPath): RawPath => (folder ? `${folder}/${name}` : name);
export const parentOf = (path: RawPath): RawPath => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** The path itself, then each folder above it. */
export const lineOf = (path: RawPath): RawPath[] => (path ? [path, ...lineOf(parentOf(path))] : []);

/** A test for paths that are one of `folders`, inside one, or in the way of one. */
export function collidesWith(folders: RawPath[]): (path: RawPath) => boolean {
  const exact = new Set(folders);
  const above = new Set(folders.flatMap(lineOf));
  return (path) => above.has(path) || lineOf(path).some((folder) => exact.has(folder));
}

/** Git's C-style quoting. */
export const quote = (path: RawPath): string =>
  `"${path.replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;

/** Git refuses to check out a tree that holds any other path. */
export const isStorable = (path: RawPath): boolean =>
  !path.includes('\0') && !/(^|\/)\.{0,2}(\/|$)|(^|[/\\])(\.git|git~1)[. ]*([:/\\]|$)/i.test(path);
