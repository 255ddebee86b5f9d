import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type RawPath, toBytes } from './raw-path.ts';

/** Outranks any `.gitattributes`, so that bytes are stored and laid out as they are. */
const NO_CONVERSIONS = '* -text -eol -filter -ident -working-tree-encoding !diff\n';
const SHA256_LENGTH = 64;

export const NEUTRAL_IDENTITY = { name: 'Coding Campaign', email: 'campaign@localhost' };

export const hashFunctionOf = (sampleId: string): string => (sampleId.length === SHA256_LENGTH ? 'sha256' : 'sha1');

interface GitFolder {
  /** Any object id of the repository, which tells its hash function. */
  sampleId: string;
  config: RawPath;
  files?: Record<string, string | Uint8Array>;
  durable?: boolean;
}

/** What `git init` would write, without its process, templates or hooks. */
export function writeGitFolder(folder: string, { sampleId, config, files, durable = false }: GitFolder): void {
  const format =
    hashFunctionOf(sampleId) === 'sha256'
      ? '[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n'
      : '[core]\nrepositoryformatversion = 0\n';
  const identity = `[user]\nname = ${NEUTRAL_IDENTITY.name}\nemail = ${NEUTRAL_IDENTITY.email}\n`;
  for (const name of ['objects/info', 'objects/pack', 'refs/heads']) mkdirSync(join(folder, name), { recursive: true });
  const contents = {
    HEAD: 'ref: refs/heads/main\n',
    config: toBytes(`${format}${identity}[gc]\nauto = 0\n[maintenance]\nauto = false\n${config}`),
    'info/attributes': NO_CONVERSIONS,
    ...files,
  };
  for (const [name, content] of Object.entries(contents)) {
    if (name.includes('/')) mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { flush: durable });
  }
}
