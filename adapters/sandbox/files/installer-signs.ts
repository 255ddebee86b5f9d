import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn, smallText, statOf } from '../parts/paths.ts';
import { INSTALLED_PACKAGES, isNative } from './program-leads.ts';

// Conda, Java, Go, Maven, Flutter.
const OF_A_WHOLE_INSTALLATION = [
  'conda-meta',
  'lib/jvm.cfg',
  'jre/lib',
  'pkg/tool',
  'bin/m2.conf',
  'bin/cache/dart-sdk',
];
// .NET, Zig, PowerShell, pnpm, Android's tools, Chromium, Firefox.
const OF_AN_APPLICATION = [
  ...['host/fxr', 'lib/std/std.zig', 'pwsh.dll', 'global/5', 'global/v11', 'source.properties'],
  ...['resources.pak', 'omni.ja'],
];
const RUNTIME_IN_LIB = /^(rustlib|erlang|gradle-launcher-.*\.jar)$/;
// What `make install` leaves. A project may have one too, so they count only with a compiled program.
const OF_A_BUILD = ['include', 'lib/pkgconfig', 'lib/cmake', 'share/man', 'share/aclocal'];
const EDITABLE = /\.pth$|^__editable__.*\.py$/;

export const hasAny = (folder: string, names: string[]): boolean =>
  names.some((name) => existsSync(join(folder, name)));

/** A program that is unpacked with its parts around it, and no `bin`. */
export const isApplication = (folder: string): boolean => hasAny(folder, OF_AN_APPLICATION);

/** Whether the parent of a folder of programs is an installation from top to bottom. */
export function isWholeInstallation(programs: string): boolean {
  const prefix = dirname(programs);
  if (basename(programs) !== 'shims') return hasAny(prefix, OF_A_WHOLE_INSTALLATION);
  return basename(prefix).startsWith('.') || hasAny(prefix, ['versions', 'installs']);
}

/** Whether an installer made a folder of programs, and the `lib` and `share` beside it. */
export function isInstalled(programs: string): boolean {
  const prefix = dirname(programs);
  if (INSTALLED_PACKAGES.test(programs) || hasAny(prefix, ['pyvenv.cfg']) || isWholeInstallation(programs)) return true;
  if (hasAny(prefix, ['.git'])) return false;
  return (
    namesIn(join(prefix, 'lib')).some((name) => RUNTIME_IN_LIB.test(name)) ||
    (hasAny(prefix, OF_A_BUILD) && namesIn(programs).some((name) => isNative(join(programs, name))))
  );
}

const recorded = new Map<string, { changed: number; names: string[] }>();

/** The entries beside a `.dist-info` folder that it lists. A record is long, so it is read again only when it has changed. */
export function namesRecordedIn(metadata: string): string[] {
  const record = join(metadata, 'RECORD');
  const changed = statOf(record)?.ctimeMs ?? 0;
  const known = recorded.get(record);
  if (known?.changed === changed) return known.names;
  const names = [...new Set(smallText(record, 2 ** 23)?.match(/^[^/,\n]+/gm))].filter((name) => name !== 'bin');
  recorded.set(record, { changed, names });
  return names;
}

/** The sources that `pip install -e` has linked into an environment. */
export function editablesOf(environment: string): string[] {
  const sites = namesIn(join(environment, 'lib')).map((python) => join(environment, 'lib', python, 'site-packages'));
  return sites
    .flatMap((site) => namesIn(site).flatMap((name) => (EDITABLE.test(name) && smallText(join(site, name))) || []))
    .flatMap((text) => text.match(/^\/.*|(?<=: ')\/[^']+/gm) ?? []);
}
