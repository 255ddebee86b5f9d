import { dirname, join, relative, resolve } from 'node:path';
import { readCommands } from '../../machines/round/command-files.ts';
import { matchPaths } from '../../machines/round/path-patterns.ts';
import { RUNNER_CONFIGURATION, TEST_FILES } from '../../machines/round/test-conventions.ts';
import type { FileMarks } from '../ports/file-marks.ts';
import type { Files } from '../ports/files.ts';
import { sha256 } from '../records/hash.ts';
import {
  buildsSomething,
  enteredFolders,
  programsOf,
  usesFixedPlace,
  withVariables,
  writesOf,
} from './fitness-text.ts';

const LARGEST_TRUSTED_BYTES = 16 * 2 ** 20;
const LONGEST_READ_SCRIPT = 64_000;
const MOST_READ_SCRIPTS = 20;
const MOST_FOLDER_ENTRIES = 2000;
const SHELL_SCRIPT = /^#!.*\b(?:ba|da|z|k|pw)?sh\b/;
const SCRIPT_NAME = /\.(?:sh|ps1|py|[cm]?[jt]s|rb|pl|lua)$/;
const FINDS_ITS_TESTS =
  /\b(?:npm|pnpm|yarn|cargo|go|make|node) +(?:\S+ +){0,2}(?:--)?test\b|\b(?:pytest|vitest|jest)\b/;
const PROJECT_TESTS = [...RUNNER_CONFIGURATION, ...TEST_FILES, 'package.json', 'Cargo.toml', 'pyproject.toml'];
const OUTPUT = /\.(?:log|out|tmp)$/;
const NO_TESTS_INSIDE = /^(?:\..*|node_modules|__pycache__|target|build|dist)$/;

export interface Disk {
  files: Files;
  marks: FileMarks;
}

/** Files by path, as they were when the round began. */
export type Fingerprints = Record<string, { hash: string; stamp: string }>;

export interface TrustedFiles {
  /** What the fitness command runs, and its build files. */
  scripts: Fingerprints;
  /** The tests and data that it or its scripts name. Some may turn out to be its own output. */
  inputs: Fingerprints;
  /** Whether it puts every candidate in the same place, so that runs must take turns. */
  takesTurns: boolean;
}

export interface FitnessCommand {
  fitness: string;
  /** Of the candidates. */
  extension: string;
  cwd: string;
  env: Record<string, string | undefined>;
}

/** The fitness command, or a script that it runs, with its variables filled in. */
interface ScriptText {
  text: string;
  folder: string;
  isShell: boolean;
}

/** Absolute paths that a source may mean. Most are no file at all. */
interface Mentions {
  named: string[];
  run: Set<string>;
  written: string[];
  buildFiles: string[];
}

/** Reads a fitness command, and the scripts that it runs, for the files that its verdict rests on. */
export function surveyFitness(disk: Disk, command: FitnessCommand): TrustedFiles {
  const { cwd, env, extension } = command;
  const snippet: ScriptText = { text: withVariables(command.fitness, env), folder: cwd, isShell: true };
  const sources = [snippet];
  const [scripts, named, written] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const source of sources) {
    const mentions = mentionsIn(disk, source, command, source === snippet);
    for (const path of mentions.written) written.add(path);
    for (const path of mentions.buildFiles) scripts.add(path);
    for (const path of mentions.named) {
      if (named.has(path) || written.has(path)) continue;
      named.add(path);
      const content = textOf(disk, path);
      const isRun = mentions.run.has(path);
      if (content === undefined || !(isRun || content.startsWith('#!') || SCRIPT_NAME.test(path))) continue;
      // Any other may be where the candidate is put.
      if (source === snippet && (isRun || !path.endsWith(`.${extension}`))) scripts.add(path);
      if (sources.length <= MOST_READ_SCRIPTS && content.length <= LONGEST_READ_SCRIPT)
        sources.push(sourceOf(path, content, env));
    }
  }
  const mayBeBuilt = sources.some(({ text }) => buildsSomething(text));
  const inputs = [...named, ...testsUnder(disk, cwd, [...named])].filter(
    (path) => !scripts.has(path) && !written.has(path) && !OUTPUT.test(path),
  );
  return {
    scripts: fingerprints(
      disk,
      [...scripts].filter((path) => !written.has(path)),
    ),
    inputs: fingerprints(disk, mayBeBuilt ? inputs.filter((path) => textOf(disk, path) !== undefined) : inputs),
    takesTurns: sources.some(({ text, isShell }) => usesFixedPlace(text, isShell)),
  };
}

function mentionsIn(
  disk: Disk,
  { text, folder, isShell }: ScriptText,
  { cwd, env }: FitnessCommand,
  searchesPath: boolean,
): Mentions {
  const entered = enteredFolders(text).map((name) => resolve(cwd, name));
  // The command's reader gives every path as a relative one.
  const placesOf = (paths: Iterable<string>): string[] =>
    [...paths].flatMap((path) => [cwd, folder, ...entered, '/'].map((root) => resolve(root, path)));
  const placesIn = (words: string[]): string[] => placesOf(readCommands(words).paths);
  const { paths, buildFiles } = readCommands([text]);
  const programs = programsOf(text);
  const searched = searchesPath ? (env.PATH ?? '').split(':') : [];
  const installed = programs
    .flatMap((name) => searched.map((root) => resolve(cwd, root, name)).find(disk.marks.stamp) ?? [])
    .filter((path) => (disk.files.size(path) ?? 0) <= LONGEST_READ_SCRIPT);
  // A script may name a file behind a variable, as in "$here/cases.txt".
  const fragments = text.replace(/\$\w+/g, ' ').match(/[\w+-][\w./+-]*/g) ?? [];
  const conventional = FINDS_ITS_TESTS.test(text) ? ['test', 'tests', ...listed(disk, cwd, PROJECT_TESTS)] : [];
  return {
    named: [...placesOf([...paths, ...fragments, ...conventional]), ...installed],
    run: new Set([...placesIn(programs), ...installed]),
    written: placesIn(isShell ? writesOf(text).map(({ word }) => word) : []),
    buildFiles: [cwd, ...entered].flatMap((root) => listed(disk, root, buildFiles)),
  };
}

const sourceOf = (path: string, content: string, env: FitnessCommand['env']): ScriptText => ({
  text: withVariables(content.replace(/^[ \t]*#.*/gm, ''), env),
  folder: dirname(path),
  isShell: content.startsWith('#!')
    ? SHELL_SCRIPT.test(content)
    : /\.(?:sh|ps1)$/.test(path) || !SCRIPT_NAME.test(path),
});

export const changedAmong = (disk: Disk, known: Fingerprints): string[] =>
  Object.entries(known).flatMap(([path, { hash, stamp }]) =>
    disk.marks.stamp(path) === stamp || hashOf(disk, path) === hash ? [] : [path],
  );

function listed({ files, marks }: Disk, folder: string, globs: string[]): string[] {
  const names = globs.length > 0 && marks.isFolder(folder) ? files.list(folder).filter(matchPaths(globs)) : [];
  return names.map((name) => join(folder, name));
}

/** The files in those of these paths that are test folders by their names. */
function testsUnder({ files, marks }: Disk, cwd: string, paths: string[]): string[] {
  const isTest = matchPaths(TEST_FILES);
  const found = paths.filter(
    (path) => marks.isFolder(path) && isTest(join(relative(cwd, path).replace(/^(?:\.\.\/?)+/, ''), 'file')),
  );
  for (const path of found) {
    if (!marks.isFolder(path) || found.length > MOST_FOLDER_ENTRIES) continue;
    for (const name of files.list(path)) if (!NO_TESTS_INSIDE.test(name)) found.push(join(path, name));
  }
  return found.slice(0, MOST_FOLDER_ENTRIES);
}

function fingerprints(disk: Disk, paths: string[]): Fingerprints {
  return Object.fromEntries(
    paths.flatMap((path) => {
      const [stamp, hash] = [disk.marks.stamp(path), hashOf(disk, path)];
      return stamp && hash ? [[path, { hash, stamp }]] : [];
    }),
  );
}

function hashOf(disk: Disk, path: string): string | undefined {
  const bytes = bytesOf(disk, path);
  return bytes && sha256(bytes);
}

function textOf(disk: Disk, path: string): string | undefined {
  const bytes = bytesOf(disk, path);
  return bytes && !bytes.includes(0) ? new TextDecoder().decode(bytes) : undefined;
}

function bytesOf({ files, marks }: Disk, path: string): Uint8Array | undefined {
  // What the kernel makes up, such as /proc/uptime, changes by itself.
  if (/^\/(?:proc|sys)\//.test(path) || !marks.stamp(path)) return undefined;
  try {
    return (files.size(path) ?? 0) <= LARGEST_TRUSTED_BYTES ? files.readBytes(path) : undefined;
  } catch {
    // The fitness command cannot read it either.
    return undefined;
  }
}
