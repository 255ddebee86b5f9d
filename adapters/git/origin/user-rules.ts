import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { diskFiles } from '../../disk/disk-files.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import type { CheckoutReader } from '../checkout-reader.ts';
import { type RawPath, toText } from '../raw-path.ts';

/** The ignore and attribute files that are the user's, and in no commit. */
export interface UserRules {
  /** Their global patterns, then those of `info/exclude`, which outrank them. */
  excludes: RawPath;
  /** Outranked by `.gitattributes`. */
  globalAttributes: RawPath;
  /** Outranks `.gitattributes`. */
  localAttributes: RawPath;
}

export async function readUserRules(checkout: CheckoutReader, gitFolder: string): Promise<UserRules> {
  const { XDG_CONFIG_HOME, HOME = homedir() } = checkout.env;
  const globalFile = async (key: string, name: string): Promise<RawPath> => {
    const fallback = join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git', name);
    const path = await checkout.ask('config', '-z', '--type=path', `--default=${fallback}`, key);
    return linesOfFile(resolve(checkout.root, toText(path.slice(0, -1))));
  };
  const [excludes, globalAttributes] = await Promise.all([
    globalFile('core.excludesFile', 'ignore'),
    globalFile('core.attributesFile', 'attributes'),
  ]);
  return {
    excludes: excludes + linesOfFile(join(gitFolder, 'info/exclude')),
    globalAttributes,
    localAttributes: linesOfFile(join(gitFolder, 'info/attributes')),
  };
}

/** Git passes over a file that it cannot read, and over a byte order mark. */
function linesOfFile(path: string): RawPath {
  const bytes = orUndefined(() => diskFiles.readBytes(path));
  return bytes
    ? `${Buffer.from(bytes)
        .toString('latin1')
        .replace(/^\xEF\xBB\xBF/, '')}\n`
    : '';
}
