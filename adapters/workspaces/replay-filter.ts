import { join } from 'node:path';
import { shellCommand } from '../../machines/shell-command.ts';
import type { GitConfig } from '../git/config.ts';
import type { FilteredFile } from '../git/conversions/working-form.ts';
import type { Filter } from '../git/filters.ts';
import { hashFunctionOf } from '../git/git-folder.ts';
import { toRaw } from '../git/raw-path.ts';

/** Speaks Git's protocol for a long-running filter, since nothing else outranks the global one of Git LFS. */
const PROGRAM = String.raw`const { execFileSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const { readSync, writeSync } = require('node:fs');
const { hash, files } = require('./replay.json');

function read(length) {
  const bytes = Buffer.alloc(length);
  for (let at = 0, count; at < length; at += count) if (!(count = readSync(0, bytes, at, length - at))) process.exit();
  return bytes;
}
function receive() {
  const packets = [];
  for (let size; (size = parseInt(read(4), 16)); ) packets.push(read(size - 4));
  return packets;
}
function send(packets) {
  const framed = packets.flatMap((packet) => [(packet.length + 4).toString(16).padStart(4, '0'), packet]);
  const bytes = Buffer.concat([...framed, '0000'].map((part) => Buffer.from(part)));
  for (let at = 0; at < bytes.length; ) at += writeSync(1, bytes, at);
}
const idOf = (bytes) => createHash(hash).update('blob ' + bytes.length + '\0').update(bytes).digest('hex');
function replay(from, to, path, content) {
  const having = (id) => files.filter((file) => file[from] === id);
  let known = having(idOf(content));
  // Git converts line endings before it smudges.
  if (known.length === 0 && from === 'stored' && content.length < 2 ** 26)
    known = having(idOf(Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')));
  const file = known.find((file) => file.path === path) ?? known[0];
  return file ? execFileSync('git', ['cat-file', 'blob', file[to]], { maxBuffer: Infinity }) : content;
}

receive();
send(['git-filter-server\n', 'version=2\n']);
receive();
send(['capability=clean\n', 'capability=smudge\n']);
for (;;) {
  const [command, path] = receive().map((packet) => packet.toString('latin1').replace(/^\w+=|\n$/g, ''));
  const [from, to] = command === 'clean' ? ['working', 'stored'] : ['stored', 'working'];
  const result = replay(from, to, path, Buffer.concat(receive()));
  send(['status=success\n']);
  send(Array.from({ length: Math.ceil(result.length / 65000) }, (_, n) => result.subarray(n * 65000, (n + 1) * 65000)));
  send([]);
}
`;

/**
 * Stands in for the user's filters in a workspace, which has neither their keys nor their LFS store. It repeats what
 * they gave for these files, and leaves any other content as it is.
 */
export function replayFilter(
  gitFolder: string,
  filters: Filter[],
  files: FilteredFile[],
): { config: GitConfig; files: Record<string, string> } {
  const [sample] = files;
  if (!sample) return { config: [], files: {} };
  const words = shellCommand(process.execPath, join(gitFolder, 'replay.cjs'));
  return {
    config: [
      ...filters.map(({ name }): GitConfig[number] => [`filter.${name}.process`, toRaw(`NODE_OPTIONS= ${words}`)]),
      // The files are there, so a `git lfs pull` in `setup` has nothing to fetch.
      ['lfs.fetchexclude', '*'],
    ],
    files: { 'replay.cjs': PROGRAM, 'replay.json': JSON.stringify({ hash: hashFunctionOf(sample.stored), files }) },
  };
}
