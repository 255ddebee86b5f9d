import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { CampaignError } from '../../machines/errors.ts';
import type { ProgramOptions } from '../processes/programs.ts';
import { hashFunctionOf } from './git-folder.ts';
import { forEachPaced } from './pace.ts';
import type { PrivateStore } from './private-store.ts';

const PACK_TYPES = { commit: 1, blob: 3, tag: 4 };

export interface GitObject {
  id: string;
  type: keyof typeof PACK_TYPES;
  body: Uint8Array;
}

const headerOf = (type: string, body: Uint8Array): Buffer => Buffer.from(`${type} ${body.length}\0`);

/** Names an object as Git would in the repository that `sampleId` is from. */
export function makeObject(type: GitObject['type'], body: Uint8Array, sampleId: string): GitObject {
  return {
    id: createHash(hashFunctionOf(sampleId)).update(headerOf(type, body)).update(body).digest('hex'),
    type,
    body,
  };
}

/** The path in a Git folder, and the content, of a loose object. */
export const looseFile = ({ id, type, body }: GitObject): [string, Uint8Array] => [
  `objects/${id.slice(0, 2)}/${id.slice(2)}`,
  deflateSync(Buffer.concat([headerOf(type, body), body])),
];

export async function readObjects(
  store: PrivateStore,
  names: string[],
  options?: ProgramOptions,
): Promise<GitObject[]> {
  const input = names.map((name) => `${name}\n`).join('');
  const output = await store.git(['cat-file', '--batch', '--buffer'], { ...options, input });
  const objects: GitObject[] = [];
  let offset = 0;
  await forEachPaced(names, (name) => {
    const start = output.indexOf('\n', offset) + 1;
    const [id = '', type, size] = output.toString('latin1', offset, start - 1).split(' ');
    if (size === undefined) throw new CampaignError('BAD_REPOSITORY', `Git has no object ${name}. Run \`git fsck\`.`);
    objects.push({ id, type: type as GitObject['type'], body: output.subarray(start, start + Number(size)) });
    offset = start + Number(size) + 1;
  });
  return objects;
}

/** Stores objects exactly as they are, which `fast-import` would not do for an odd date or name. */
export async function storeObjects(store: PrivateStore, objects: GitObject[]): Promise<void> {
  const [sample] = objects;
  if (!sample) return;
  const header = Buffer.from('PACK\0\0\0\x02\0\0\0\0', 'latin1');
  header.writeUInt32BE(objects.length, 8);
  const parts = [header];
  // Each result of zlib is a view of a whole chunk.
  await forEachPaced(objects, (object) =>
    parts.push(sizeAndType(object), deflateSync(object.body, { chunkSize: 512 })),
  );
  const pack = Buffer.concat(parts);
  const checksum = createHash(hashFunctionOf(sample.id)).update(pack).digest();
  await store.git(['index-pack', '--stdin'], { input: Buffer.concat([pack, checksum]) });
}

function sizeAndType({ type, body }: GitObject): Buffer<ArrayBuffer> {
  const bytes = [(PACK_TYPES[type] << 4) | (body.length & 0xf)];
  for (let rest = body.length >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 0x7f);
  return Buffer.from(bytes.map((byte, index) => (index < bytes.length - 1 ? byte | 0x80 : byte)));
}
