import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { openCheckoutReader, recordsIn } from '../git/checkout-reader.ts';
import { toText } from '../git/raw-path.ts';
import { findProgram } from '../processes/find-program.ts';
import { createPrograms } from '../processes/programs.ts';
import type { ProjectFiles } from './propose-setup.ts';

/** The files at HEAD, or with the uncommitted work those on disk that Git does not ignore. */
export async function readProjectFiles(
  root: string,
  withChanges: boolean,
  env: NodeJS.ProcessEnv,
): Promise<ProjectFiles> {
  const checkout = openCheckoutReader(createPrograms(), root);
  const list = async (...args: string[]): Promise<string[]> => recordsIn(await checkout.ask(...args)).map(toText);
  const hasProgram = (name: string): boolean => findProgram(name, env.PATH) !== undefined;
  if (!withChanges) {
    const read = async (path: string) => toText(await checkout.probe('cat-file', 'blob', `HEAD:${path}`));
    return { paths: await list('ls-tree', '-r', '-z', '--name-only', 'HEAD'), read, hasProgram };
  }
  const listed = await list('ls-files', '-z', '--cached', '--others', '--exclude-standard');
  return {
    paths: listed.filter((path) => existsSync(join(root, path))),
    read: async (path) => orUndefined(() => diskFiles.read(join(root, path))) ?? '',
    hasProgram,
  };
}
