import { wordsOf } from '../reading/tokens.ts';
import { forwards } from './forwarding.ts';
import { type Pair, placesOf } from './moves.ts';
import type { Version } from './region.ts';

const DEFINITION =
  /^(?:(?:pub(?:\([^)]*\))?|export|async|unsafe|const) )*(?:def|class|fn|function|struct|enum|trait) (\w+)/gm;
const IMPORT = /\buse [^;]+;|\bfrom \S+ import .*/g;
const OWN_PROJECT = ['super', 'crate', 'self'];

interface Change {
  old: Version;
  now: Version;
  crate?: string;
}

/**
 * Tests that move may get new imports and new neighbours. Tells of one that would thereby check something else than the
 * project's code: a copy while the original stays behind, or an import that only has the same name.
 */
export function findDecoy(files: Change[], pairs: Pair[]): string[] {
  const places = pairs.flatMap(({ was, is }) => [...placesOf(was), ...placesOf(is)]);
  const ownRoots = new Set([...OWN_PROJECT, ...places]);
  return files.flatMap((origin) => {
    const tests = pairs.filter(({ was }) => was.file === origin.old);
    const homes = files.filter(({ now }) => tests.some(({ is }) => is.file.path === now.path));
    for (const name of tests.length > 0 ? definedIn(origin.old) : []) {
      const user = tests.find(({ was }) => wordsOf(was.test.code).includes(name))?.was.test.title;
      if (!user) continue;
      const copy = files.find((file) => gains(file, name) && keepsItsOwn(origin, name, file.now.path));
      if (copy)
        return `\`${name}\` is in both ${origin.old.path} and ${copy.now.path}, so ${user} may check a mere copy`;

      const known = importsOf(origin.old, name);
      const crates = [origin, ...files.filter((file) => gains(file, name))].map(({ crate }) => crate);
      const isOwn = (statement: string): boolean =>
        !new RegExp(`\\bas ${name}\\b`).test(statement) &&
        (statement.startsWith('from .') ||
          ownRoots.has(rootOf(statement)) ||
          crates.includes(rootOf(statement)) ||
          known.map(rootOf).includes(rootOf(statement)));
      const foreign = homes
        .flatMap(({ old, now }) => importsOf(now, name).filter((statement) => !old.source.includes(statement)))
        .find((statement) => !known.includes(statement) && !isOwn(statement));
      if (foreign) return `\`${foreign}\` gives ${user} another \`${name}\` than that of ${origin.old.path}`;
    }
    return [];
  });
}

const definitions = new WeakMap<Version, string[]>();

function definedIn(version: Version): string[] {
  const isCode = ({ index }: RegExpExecArray): boolean =>
    !version.regions.some(({ start, end }) => start <= index && index < end);
  const names =
    definitions.get(version) ?? [...version.source.matchAll(DEFINITION)].filter(isCode).map(([, name = '']) => name);
  definitions.set(version, names);
  return names;
}

const gains = ({ old, now }: Change, name: string): boolean =>
  definedIn(now).includes(name) && !definedIn(old).includes(name);

/** A definition that passes the call on to the moved one is no second copy. */
const keepsItsOwn = ({ old, now }: Change, name: string, home: string): boolean =>
  definedIn(now).includes(name) && !forwards(old, now, name, home);

/** Those of the tests themselves. */
const importsOf = ({ source, regions }: Version, name: string): string[] =>
  regions
    .flatMap(({ start, end }) => source.slice(start, end).match(IMPORT) ?? [])
    .filter((statement) => wordsOf(statement).slice(2).includes(name));

const rootOf = (statement: string): string => wordsOf(statement)[1] ?? '';
