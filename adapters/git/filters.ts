import { shellCommand } from '../../machines/shell-command.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { type CheckoutReader, recordsIn } from './checkout-reader.ts';
import { formatConfig, type GitConfig, parseConfig } from './config.ts';
import { type RawPath, toBytes, toText } from './raw-path.ts';

export interface Filter {
  name: RawPath;
  clean?: RawPath;
  smudge?: RawPath;
  process?: RawPath;
}

export const LFS = 'lfs';

/** These keep each file's content in the repository that they run in, or change its refs and index. */
export const writesIntoRepository = (name: RawPath): boolean => /^(git-)?(annex|fat|media|bigstore)/.test(name);

export const encrypts = (name: RawPath): boolean =>
  /crypt|cipher|secret|seal|sops|vault|strongbox|gpg|pgp|openssl|(^|[^a-z])(age|enc)($|[^a-z])/i.test(name);

/** The filters that the user has a command for. One that is required and has none fails, as it does in Git. */
export async function readFilters(checkout: CheckoutReader): Promise<Filter[]> {
  const config = parseConfig(recordsIn(await checkout.probe('config', '-z', '--get-regexp', '^filter\\..*\\.')));
  const names = new Set([...config.keys()].map((key) => key.slice('filter.'.length, key.lastIndexOf('.'))));
  return [...names].flatMap((name) => {
    const [clean, smudge, process, required = ''] = ['clean', 'smudge', 'process', 'required'].map(
      (key) => config.get(`filter.${name}.${key}`) || undefined,
    );
    const isRequired = /^(true|yes|on|1)$/i.test(required);
    if (process) return { name, process };
    if (isRequired) return { name, clean, smudge };
    return clean || smudge
      ? { name, clean: clean ?? (encrypts(name) ? undefined : 'cat'), smudge: smudge ?? 'cat' }
      : [];
  });
}

/**
 * Settings under which these filters leave the user's refs, hooks and config alone. Git LFS installs itself wherever it
 * runs, unless all that it sees of the config is another file, which is written at `lfsConfigPath`.
 */
export function harmlessFilters(filters: Filter[], lfsConfigPath: string, lfsStorage: RawPath): string[] {
  return filters.flatMap(({ name, clean, process }) => {
    const key = `filter.${toText(name)}`;
    if (writesIntoRepository(name)) return [`${key}.process=`, `${key}.clean=`, `${key}.required=false`];
    const command = process ?? clean;
    if (name !== LFS || !command) return [];
    const config: GitConfig = [
      ['core.hooksPath', '/dev/null'],
      ['lfs.storage', lfsStorage],
    ];
    diskFiles.write(lfsConfigPath, toBytes(formatConfig(config)));
    return `${key}.${process ? 'process' : 'clean'}=export GIT_CONFIG=${shellCommand(lfsConfigPath)}; ${toText(command)}`;
  });
}
