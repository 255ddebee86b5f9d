import type { Lack } from '../../../machines/commander/soundness/lacks.ts';
import { isSource } from '../../../machines/round/references.ts';
import { isTestFile } from '../../../machines/round/test-conventions.ts';
import { absence } from './missing-files.ts';
import type { Situation } from './situation.ts';

const FIXTURE = /(^|\/)(?:_*fixtures?_*|test-?_?data|samples?|cases|examples?)\//;
const NAMED_TESTS = 5;

const isPlaceForTests = (base: string): boolean => isTestFile(base) || isTestFile(`${base}/new`);

/** A filter that matches no test, or a command that finds none. */
export async function missingTests(at: Situation, { kind }: Pick<Lack, 'kind'>): Promise<string | undefined> {
  if (at.asksForTests || at.hasHarness) return undefined;
  const earlier = at.phases.slice(0, -1).flatMap(({ owns }) => owns);
  // Owning a folder of tests does not say that one of a certain name will come.
  const isComing = (base: string) => isTestFile(base) && /\.\w+$/.test(base);
  if (earlier.some((glob) => isPlaceForTests(glob.replace(/\*+/g, 'new'))) || at.bases.some(isComing)) return undefined;
  if (kind === 'tests' && at.bases.some(isPlaceForTests)) return undefined;
  // Rust keeps tests in the code, so those of something that the objective names may come with it.
  const filter = /\bcargo .*?(\w+)(?: -- .*)?$/m.exec(at.text)?.[1];
  if (kind === 'filter' && filter && filter !== 'test' && at.isMentioned(filter)) return undefined;
  const cause = kind === 'tests' ? 'finds no test to run' : 'has a name or filter that matches no test';
  return `${cause}, so no change to the code could turn it green. Correct the command, or add a "harness" for a fleet to write the tests.${await uncommittedTests(at)}`;
}

export async function missingCargoTest(at: Situation, { name }: Lack): Promise<string | undefined> {
  const crates = at.files.filter((file) => /(^|\/)Cargo\.toml$/.test(file));
  const paths = crates.map((manifest) => manifest.replace(/Cargo\.toml$/, `tests/${name}.rs`));
  const isComing = (path: string): boolean =>
    at.isListed(path) ||
    at.isListed(path.replace(/\.rs$/, '/main.rs')) ||
    (at.mayWrite(path) && (at.asksForTests || at.isMentioned(name)));
  if (paths.some(isComing) || crates.some((path) => at.isListed(path) && at.isMentioned(name))) return undefined;
  const uncommitted = await at.uncommitted();
  return `needs ${await absence(at, paths.find((path) => uncommitted.includes(path)) ?? at.placesOf(`tests/${name}.rs`)[0] ?? '')}`;
}

export function brokenTest(at: Situation, { name }: Lack): string | undefined {
  const path = at.committed(name);
  // A parser's tests have broken files on purpose.
  if (!path || at.mayWrite(path) || FIXTURE.test(path) || !(isTestFile(path) || at.isNamed(path))) return undefined;
  return `stops at a syntax error in ${path}, which units may not change. Mend it and commit that, or list it in "owns" by its exact name.`;
}

/** A sentence on the tests that the user has and a clean copy lacks, if there are any. */
export async function uncommittedTests({ uncommitted }: Pick<Situation, 'uncommitted'>): Promise<string> {
  const tests = (await uncommitted()).filter((path) => isTestFile(path) && isSource(path));
  return tests.length > 0
    ? ` A campaign starts from HEAD, and these tests in your checkout are untracked or not committed: ${tests.slice(0, NAMED_TESTS).join(', ')}.`
    : '';
}
