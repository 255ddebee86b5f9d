import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { shellCommand } from '../../../machines/shell-command.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import { downloadsAt } from '../parts/downloads.ts';
import { namesIn, smallText, trace } from '../parts/paths.ts';
import type { Places } from '../parts/places.ts';
import { type Seed, type Subject, THROWAWAY_ROOT } from '../parts/provision.ts';
import type { Installations } from './installations.ts';
import { isProgram } from './program-leads.ts';
import type { ProjectFiles } from './project.ts';
import { asSecondCache } from './second-caches.ts';
import { TEMPORARY_FOLDERS } from './system.ts';
import * as toolchains from './toolchains.ts';
import type { SandboxView } from './view.ts';

const LENT = `${THROWAWAY_ROOT}/lent`;
// A command line has a limit, and what a candidate's `setup` leaves must not keep a sandbox from starting.
const MOST_MOUNTED = 200;
const MOST_PARTS = 40;
const LARGEST_GO_SUM_BYTES = 2 ** 23;

/**
 * Arguments: the folder that holds the source, the one to fill, the source's name, then a test for `find`. What passes
 * is copied, and the rest gets a link for each file, so a tool can add files beside them and can change none. An
 * overlay would do this better, but needs bubblewrap 0.11.
 */
const BORROW = `borrow() (
PATH=/usr/bin:/bin:$PATH _from=$1 _to=$2 _name=$3; shift 3
mkdir -p "$_to" && cd "$_from" || exit
find "./$_name" ! -type d \\( -type l -o "$@" \\) -exec cp -Pn --preserve=timestamps --parents -t "$_to" {} +
cp -Rsn "$_from/$_name" "$_to"
) 2>/dev/null`;

/** Arguments: Cargo's Git databases, and the job's own. Its checkouts leave out an object that is a link, and keep this list. */
const BORROW_OBJECTS = `borrow_objects() (
PATH=/usr/bin:/bin:$PATH; cd "$1" || exit
for _objects in */objects; do
[ -d "$2/$_objects/info" ] || { [ -d "$_objects" ] && mkdir -p "$2/$_objects/info"; } || continue
echo "$1/$_objects" >>"$2/$_objects/info/alternates"
done
) 2>/dev/null`;

/** What a job may use and cannot change: the user's caches, and what `setup` downloaded. */
export interface Loans {
  env: Record<string, string>;
  seeds: Seed[];
  links: { path: string; target: string }[];
  /** To be made empty, for what `setup` installs there. */
  folders: string[];
  prelude: string[];
  /** The user's folders whose files the job gets. */
  borrowed: string[];
}

interface Lender {
  subject: Subject;
  view: SandboxView;
  places: Places;
  projectFiles: ProjectFiles;
  installations: Installations;
}

export function loansOf({
  subject: { command, confinement },
  view,
  places,
  projectFiles,
  installations,
}: Lender): Loans {
  const loans: Loans = { env: {}, seeds: [], links: [], folders: [], prelude: [], borrowed: [] };
  const { purpose = 'test', downloads = [] } = confinement;
  const isSetup = purpose === 'setup' || purpose === 'own-setup';
  const runsCode = purpose !== 'judge' && purpose !== 'probe';
  const layers = (runsCode ? downloads : []).flatMap((folder) => trace(downloadsAt(folder).root)?.path ?? []);
  const ownPlaces = (...templates: string[]): string[] =>
    places(...templates).flatMap((path) => (view.kindOf(path) === 'private' ? view.follow(path) : []));

  function lend(from: string): string {
    const to = `${LENT}/${loans.seeds.length}`;
    loans.seeds.push({ from, to });
    return to;
  }

  function borrow(from: string, to: string, copied: string[]): void {
    loans.prelude.push(shellCommand('borrow', dirname(from), dirname(to), basename(to), ...copied));
  }

  const gitDatabases = ownPlaces(toolchains.CARGO_GIT_DATABASES);
  const borrowObjects = (from: string, to: string) => loans.prelude.push(shellCommand('borrow_objects', from, to));

  function fillShelf(shelf: string): void {
    const taken = new Set<string>();
    for (const root of ['/', ...layers]) {
      let lent: string | undefined;
      for (const [index, name] of namesInPlace(join(root, shelf)).entries()) {
        const [from, to] = [join(root, shelf, name), join(shelf, name)];
        if (name.startsWith('.') || taken.has(name) || view.kindOf(to) === 'hidden') continue;
        taken.add(name);
        const target = orUndefined(() => readlinkSync(from));
        if (root === '/') showInstalled(to);
        else if (target) loans.links.push({ path: to, target });
        else if (index < MOST_MOUNTED) loans.seeds.push({ from, to });
        else {
          lent ??= lend(dirname(from));
          loans.links.push({ path: to, target: join(lent, name) });
        }
      }
    }
  }

  function showInstalled(path: string): void {
    if (basename(dirname(path)) !== 'bin') installations.show(path);
    else if (isProgram(path)) installations.showItem(path);
  }

  function borrowDownloads(layer: string, shelves: string[]): void {
    const unwanted = [...toolchains.LEFTOVERS, ...(isSetup ? [] : toolchains.INSTALLERS_CACHES)];
    const unpacked = Object.entries(toolchains.ARCHIVES_IN).flatMap(([template, archives]) =>
      ownPlaces(template).flatMap((cache) =>
        namesInPlace(join(layer, cache)).flatMap((name) => (name === archives ? [] : join(cache, name))),
      ),
    );
    const excluded = [...shelves, ...ownPlaces(...unwanted), ...unpacked];
    const temporary = ownPlaces('$TMPDIR', ...TEMPORARY_FOLDERS);
    const kept = ownPlaces('$HOME', '$JAVA_USER_HOME', ...toolchains.WORKING_FOLDERS);
    // A home may lie in a temporary folder, of which nothing else is kept.
    const isTemporary = (path: string): boolean =>
      temporary.some(
        (folder) => isWithin(path, folder) && !kept.some((inner) => isWithin(inner, folder) && isWithin(path, inner)),
      );
    const parts = partsOf(layer, '/', excluded, [...excluded, ...kept]).filter(
      (path) => !isTemporary(path) && view.kindOf(path) === 'private' && holdsFiles(join(layer, path)),
    );
    const lent = parts.length > 0 && lend(layer);
    if (!lent) return;
    // Nothing is known of most of these files, and those that tools rewrite are small.
    for (const path of parts.slice(0, MOST_PARTS))
      borrow(join(lent, path), path, ['-size', '-257k', '-o', ...REWRITTEN]);
    for (const path of gitDatabases)
      if (namesInPlace(join(layer, path)).length > 0) borrowObjects(join(lent, path), path);
  }

  function borrowCache(cache: string): void {
    const from = `${LENT}/${loans.seeds.length}/${basename(cache)}`;
    loans.seeds.push({ from: cache, to: from });
    loans.borrowed.push(cache);
    const variables = asSecondCache(cache, from, { places, projectFiles, env: command.env });
    if (variables) Object.assign(loans.env, variables);
    else borrow(from, cache, REWRITTEN);
    if (gitDatabases.includes(cache)) borrowObjects(from, cache);
  }

  /** A module cache holds every version that was ever used, so only those in `go.sum` are linked. */
  function borrowGoModules(cache: string): void {
    const sums = projectFiles('go.sum', 'go.work.sum').map((path) => smallText(path, LARGEST_GO_SUM_BYTES) ?? '');
    const files = goModuleFiles(sums.join('\n')).filter((file) => existsSync(join(cache, file)));
    if (files.length === 0) return;
    const lent = lend(cache);
    loans.borrowed.push(cache);
    for (const file of files) loans.links.push({ path: join(cache, file), target: join(lent, file) });
  }

  const programShelves = ownPlaces(...toolchains.PROGRAM_SHELVES).filter(
    (shelf) => isSetup || layers.some((layer) => namesInPlace(join(layer, shelf)).length > 0),
  );
  const shelves = [...ownPlaces(...toolchains.SHELVES), ...programShelves].flatMap(
    (shelf) => view.makePrivate(shelf) ?? [],
  );
  loans.folders = shelves.filter((shelf) => existsSync(shelf));
  for (const shelf of shelves) fillShelf(shelf);
  if (runsCode) {
    for (const layer of layers) borrowDownloads(layer, shelves);
    const used = toolchains.ECOSYSTEMS.filter(({ manifests }) => projectFiles(...manifests).length > 0);
    for (const cache of ownPlaces(...used.flatMap(({ caches }) => caches)).filter(existsSync)) borrowCache(cache);
    for (const cache of ownPlaces('$GOMODCACHE/cache/download')) borrowGoModules(cache);
  }
  if (loans.prelude.length > 0) loans.prelude.unshift(BORROW, BORROW_OBJECTS);
  return loans;
}

const REWRITTEN = toolchains.REWRITTEN_IN_CACHES.flatMap((pattern) => ['-o', '-path', pattern]).slice(1);

/** A candidate's `setup` may have left a link anywhere on the way, to have its target mounted. */
const namesInPlace = (folder: string): string[] => (trace(folder)?.path === folder ? namesIn(folder) : []);

/** A folder that the sandbox made, and that nothing was put in, is not worth three processes. */
const holdsFiles = (path: string): boolean =>
  orUndefined(() => !lstatSync(path).isDirectory() || namesIn(path).some((name) => holdsFiles(join(path, name)))) ??
  false;

/** The fewest paths that make up a layer without the excluded ones. None of them holds one of `boundaries`. */
function partsOf(layer: string, path: string, excluded: string[], boundaries: string[]): string[] {
  if (excluded.includes(path)) return [];
  if (path !== '/' && !boundaries.some((inner) => inner !== path && isWithin(inner, path))) return [path];
  if (!orUndefined(() => lstatSync(join(layer, path)).isDirectory())) return [];
  return namesIn(join(layer, path)).flatMap((name) => partsOf(layer, join(path, name), excluded, boundaries));
}

/** What `go.sum` needs of a module cache. Go writes a capital letter as `!` and the small one. */
export function goModuleFiles(sums: string): string[] {
  const files = [...sums.matchAll(/^([\w.~/-]+) (v[\w.+-]+?)(\/go\.mod)? h1:/gm)].flatMap(([, module, version, only]) =>
    (only ? ['mod'] : ['info', 'zip', 'ziphash']).map((kind) => `${module}/@v/${version}.${kind}`),
  );
  const escaped = files.map((file) => file.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`));
  return [...new Set(escaped)].filter((file) => !file.split('/').includes('..'));
}
