import type { Lack } from '../../../machines/commander/soundness/lacks.ts';
import { folderOf, foldersAbove, lastPartOf } from '../../../machines/commander/soundness/nearest-path.ts';
import { isWithin } from '../../../machines/paths.ts';
import { normalizePath } from '../../../machines/round/path-patterns.ts';
import { isTestFile } from '../../../machines/round/test-conventions.ts';
import { absence, INSTALLED, mayBeBuilt } from './missing-files.ts';
import type { Situation } from './situation.ts';

const MANIFESTS = {
  node: ['package.json'],
  python: [
    'requirements.txt',
    'requirements-dev.txt',
    'requirements-test.txt',
    'pyproject.toml',
    'setup.py',
    'setup.cfg',
  ],
};
const SCRIPT_ENDINGS = ['', '.js', '.ts', '.mjs', '.cjs', '.jsx', '.tsx', '.mts', '.json', '/index.js', '/index.ts'];
const NODE_SETTINGS = /(^|\/)(?:[jt]sconfig[^/]*\.json|(?:jest|vite|vitest|babel)\.config\.\w+|package\.json)$/;
const MAPS_NAMES = /alias|moduleNameMapper|modulePaths|moduleDirectories|"paths"|baseUrl|NODE_PATH|"workspaces"/;
const PYTHON_SETTINGS = ['conftest.py', 'pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini', 'Makefile'];
const EXTENDS_PATH = /sys\.path|pythonpath|\binstall\b.*\s['"]?\.|\b(?:uv|poetry|pdm|hatch) /i;

/** A JavaScript import. */
export async function missingImport(at: Situation, { name, by = '' }: Lack): Promise<string | undefined> {
  const importer = at.committed(by);
  const [first = ''] = name.split('/');
  const isRelative = first === '.' || first === '..';
  const isPath = name.includes('/') && (/\.[cm]?[jt]sx?$/.test(name) || at.isFolder(first) || at.bases.includes(first));
  const owner = name.replace(/^.*node_modules\//, '').replace(/^((?:@[^/]+\/)?[^/]+).*/, '$1');
  const manifest = await at.readAll(MANIFESTS.node);
  const isDeclared = manifest.includes(`"${owner}":`) && !isPath;
  if (!isRelative && (!isPath || INSTALLED.test(name))) {
    if (mayDropImport(at, by) || mayDeclare(at, MANIFESTS.node, by) || /^[@~]\/|^[#$/]/.test(name)) return undefined;
    const settings = await at.readAll(at.files.filter((file) => NODE_SETTINGS.test(file)).slice(0, 50));
    const isOwn = MAPS_NAMES.test(at.text + settings) || settings.includes(`"name": "${owner}"`);
    return isOwn && !isDeclared ? undefined : notInstalled(at, owner);
  }
  if (!importer || at.mayWrite(importer)) return undefined;
  const path = normalizePath(isRelative ? `${folderOf(importer)}/${name}` : name);
  const stems = [path, path.replace(/\.[cm]?jsx?$/, '')];
  if (at.isFolder(path) || stems.some((stem) => SCRIPT_ENDINGS.some((ending) => at.mayWrite(stem + ending))))
    return undefined;
  if (await mayBeBuilt(at, path, false)) return undefined;
  const spelt = (await at.uncommitted()).find((file) => SCRIPT_ENDINGS.some((ending) => file === path + ending));
  return `stops in ${importer}, which imports ${await absence(at, spelt ?? path)}`;
}

export async function missingPythonModule(at: Situation, { name, by }: Lack): Promise<string | undefined> {
  const path = name.replaceAll('.', '/');
  const [first = ''] = path.split('/');
  const { isOwn, isDeclared } = await originOf(at, first);
  const isToBeWritten = at.isMentioned(first) || at.bases.some((base) => base.split(/[/.]/).includes(first));
  if (by && mayDropImport(at, by)) return undefined;
  if (isDeclared && !at.plan.setup && !isToBeWritten) return notInstalled(at, first);

  const importer = by && at.committed(by);
  const near = importer ? [importer, ...foldersAbove(importer).map((folder) => `${folder}/conftest.py`)] : [];
  const settings = await at.readAll([...PYTHON_SETTINGS, ...near, ...at.words]);
  const isExtended = path !== first || EXTENDS_PATH.test(`${at.text}\n${at.plan.setup}\n${settings}`);
  const roots = [
    ...at.folders,
    ...(importer ? foldersAbove(importer) : []),
    ...(isExtended ? at.bases.flatMap((base) => [base, ...foldersAbove(base)]) : []),
  ].map((root) => normalizePath(`${root}/${path}`));
  const isThere = (module: string): boolean => at.exists(`${module}.py`) || at.isFolder(module);
  const fresh = roots.filter((module) => !isThere(module));
  const found = at.files.find((file) => `/${file}`.endsWith(`/${path}.py`) || `/${file}`.includes(`/${path}/`));
  const isTest = !by && (isTestFile(`${path}.py`) || isTestFile(`${path}/new.py`));
  const mayWrite = isTest ? at.isListed : at.mayWrite;
  const isListed = fresh.some((module) => at.bases.some((base) => base === `${module}.py` || isWithin(base, module)));
  const isWanted = !found || isListed || at.isMentioned(lastPartOf(path));
  if (isWanted && fresh.some((module) => mayWrite(`${module}.py`) || mayWrite(`${module}/__init__.py`)))
    return undefined;
  if (isTest && at.bases.some((base) => fresh.some((module) => isWithin(base, module)))) return undefined;
  if (!isTest && mayDeclare(at, MANIFESTS.python, by ?? '')) return undefined;
  if (found?.endsWith('.py'))
    return `cannot import ${name}, since ${found} is not on Python's path. Use "python3 -m pytest", set PYTHONPATH in the command, or install the project in "setup".`;

  const uncommitted = await at.uncommitted();
  const local = fresh.find((module) => uncommitted.some((file) => file === `${module}.py` || isWithin(file, module)));
  if (local) return `imports ${await absence(at, uncommitted.includes(`${local}.py`) ? `${local}.py` : local)}`;
  if (!isTest && !isOwn) return at.plan.setup && isToBeWritten ? undefined : notInstalled(at, first);
  const file = `${fresh.find((module) => at.isFolder(folderOf(module))) ?? path}.py`;
  return (await mayBeBuilt(at, file, !by)) ? undefined : `imports ${await absence(at, file)}`;
}

/** Whether a top-level Python module is the project's own, or one of its requirements. */
export async function originOf(at: Situation, module: string): Promise<{ isOwn: boolean; isDeclared: boolean }> {
  const manifests = (await at.readAll(MANIFESTS.python)).toLowerCase().replaceAll('-', '_');
  const isOwn = at.files.some((file) => `/${file}`.includes(`/${module}/`) || lastPartOf(file) === `${module}.py`);
  return { isOwn, isDeclared: !isOwn && requirementOf(module.toLowerCase()).test(manifests) };
}

/** On a line of its own, in a list of dependencies, or with a version. A manifest also names the project's own modules. */
const requirementOf = (name: string): RegExp =>
  new RegExp(
    String.raw`^${name}$|(?:dependencies|requires) *= *\[[^\]]*["']${name}\b|\b${name}(?:\[.*\])? *(?:[<>~!=]=|= *["'][\^~*\d])`,
    'm',
  );

/** A Go module or a crate, which the toolchain fetches once the manifest names it. */
export async function missingLibrary(at: Situation, { name, by = '' }: Lack): Promise<string | undefined> {
  const manifest = by.endsWith('.go') ? 'go.mod' : 'Cargo.toml';
  const importer = at.committed(by);
  if (!importer || at.mayWrite(importer) || manifestsFor(at, [manifest], by).some(at.mayWrite)) return undefined;
  // Both compilers say the same of a part of the project that is not written yet.
  const text = await at.readAll(manifestsFor(at, [manifest], by));
  const isOwn =
    manifest === 'go.mod'
      ? [...text.matchAll(/^module\s+(\S+)/gm)].some(([, module = '']) => isWithin(name, module))
      : text.replaceAll('-', '_').includes(`"${name}"`) ||
        !/(^|\/)tests\/[^/]+$/.test(importer) ||
        /\buse .*\*/.test(await at.read(importer));
  return isOwn
    ? undefined
    : `needs ${name}, which ${manifest} does not declare. Add it there and commit that, or list ${manifest} in "owns".`;
}

/** Code that units may change, or that was built from it. Of a file outside the project, nothing is known. */
function mayDropImport(at: Situation, by: string): boolean {
  if (INSTALLED.test(by)) return false;
  const importer = at.committed(by);
  return !importer || at.mayWrite(importer);
}

const mayDeclare = (at: Situation, manifests: string[], by: string): boolean =>
  at.plan.setup !== undefined && manifestsFor(at, manifests, by).some(at.mayWrite);

const manifestsFor = (at: Situation, names: string[], by: string): string[] =>
  names
    .flatMap((name) => [
      ...at.placesOf(name),
      ...foldersAbove(at.committed(by) ?? '').map((folder) => `${folder}/${name}`),
    ])
    .filter(at.exists);

const notInstalled = ({ plan }: Situation, name: string): string =>
  `needs "${name}", which is not installed in a clean copy, and which no file in "owns" could supply. ` +
  (plan.setup
    ? 'Have "setup" install it. If units are to add or write it, list the manifest or its file in "owns".'
    : 'Give the plan a "setup" (--setup) that installs it, such as "npm ci" or "pip install". If units are to write it, list its file in "owns".');
