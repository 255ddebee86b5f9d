import { type CheckoutReader, recordsIn } from './checkout-reader.ts';
import { parseConfig } from './config.ts';
import type { RawPath } from './raw-path.ts';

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
