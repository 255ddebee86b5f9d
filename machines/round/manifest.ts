import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';

export interface ManifestTexts {
  before?: string;
  after?: string;
}

interface ManifestKind {
  parse(text: string): unknown;
  /** Dotted keys that hold commands. */
  scripts: string[];
  /** Dotted keys that configure a test runner. One that ends in `*` stands for all that start like it. */
  runners: string[];
}

const MANIFESTS: ReadonlyMap<string, ManifestKind> = new Map([
  [
    'package.json',
    {
      parse: JSON.parse,
      scripts: ['scripts', 'wireit', 'config'],
      runners: ['jest', 'vitest', 'mocha', 'ava', 'tap', 'jasmine', 'c8', 'nyc', 'babel'],
    },
  ],
  ['composer.json', { parse: JSON.parse, scripts: ['scripts'], runners: [] }],
  ['deno.json', { parse: JSON.parse, scripts: ['tasks'], runners: ['test', 'exclude'] }],
  ['pnpm-workspace.yaml', { parse: parseYaml, scripts: [], runners: ['scriptShell', 'nodeOptions', 'pnpmfile'] }],
  [
    'pyproject.toml',
    {
      parse: parseToml,
      scripts: ['tool.poe', 'tool.pdm.scripts', 'tool.hatch.envs', 'tool.taskipy'],
      runners: ['tool.pytest', 'tool.tox', 'tool.coverage', 'project.entry-points.pytest11'],
    },
  ],
  [
    'setup.cfg',
    {
      parse: parseSections,
      scripts: ['aliases'],
      runners: ['tool:pytest', 'tox:tox', 'testenv', 'testenv:*', 'coverage:*'],
    },
  ],
  [
    'Cargo.toml',
    {
      parse: parseToml,
      scripts: ['test', 'bench'],
      runners: ['lib.test', 'lib.doctest', 'lib.harness', 'package.autotests', 'workspace.default-members'],
    },
  ],
]);

const kindOf = (path: string) => MANIFESTS.get(path.slice(path.lastIndexOf('/') + 1));

/** A file that lists dependencies, which may change, beside scripts and test settings, which may not. */
export const isManifest = (path: string): boolean => kindOf(path) !== undefined;

/** How the protected keys differ. A new package brings its own scripts. */
export function compareManifests(
  path: string,
  texts: ManifestTexts,
  isNewPackage: boolean,
): 'same' | 'added' | { violation: string } {
  const kind = kindOf(path);
  if (!kind) return 'same';
  const [before, after] = [texts.before, texts.after].map((text) => parseManifest(kind, text));
  if (after === undefined) return texts.before === undefined ? 'added' : { violation: `${path} no longer parses` };

  let difference: 'same' | 'added' = 'same';
  for (const key of isNewPackage ? kind.runners : [...kind.scripts, ...kind.runners]) {
    const [old, current] = [valueAt(before, key), valueAt(after, key)];
    if (!contains(current, old)) return { violation: `"${key}" in ${path} was changed` };
    if (!contains(old, current)) difference = 'added';
  }
  return difference;
}

function parseManifest(kind: ManifestKind, text: string | undefined): unknown {
  try {
    return text === undefined ? {} : (kind.parse(text.replace(/^\uFEFF/, '')) ?? {});
  } catch {
    return undefined;
  }
}

/** The lines of each section of an INI file. */
function parseSections(text: string): Record<string, string[]> {
  const sections = new Map<string, string[]>();
  let lines: string[] = [];
  for (const line of text.split('\n').map((raw) => raw.trimEnd())) {
    const name = /^\[([^\]]+)\]/.exec(line)?.[1];
    if (name !== undefined) {
      lines = sections.get(name) ?? [];
      sections.set(name, lines);
    } else if (line !== '') lines.push(line);
  }
  return Object.fromEntries(sections);
}

const isTable = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

const valueAt = (manifest: unknown, key: string): unknown =>
  key.split('.').reduce((value, part) => (isTable(value) ? memberOf(value, part) : undefined), manifest);

const memberOf = (table: Record<string, unknown>, key: string): unknown =>
  key.endsWith('*')
    ? Object.fromEntries(Object.entries(table).filter(([name]) => name.startsWith(key.slice(0, -1))))
    : table[key];

function contains(whole: unknown, part: unknown): boolean {
  if (!isTable(part)) return part === undefined || Object.is(whole, part);
  return isTable(whole) && Object.entries(part).every(([key, value]) => contains(whole[key], value));
}
