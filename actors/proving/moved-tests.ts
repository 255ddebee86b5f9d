import type { Move } from '../../machines/round/kept-tests/inline/moves.ts';
import { PROBE } from '../../machines/round/kept-tests/inline/region.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import { shortHash } from '../records/hash.ts';
import type { Contract } from '../records/records.ts';
import { distinctChecks, trialOf, wholeGate } from './checks.ts';
import type { StandingTrees } from './standing-tests.ts';
import type { ProvingTools } from './tools.ts';

/** Lets the names that a check expects follow their tests. */
export const followingMoves = (check: Check, moves: Move[]): Check =>
  moves.length > 0 && check.expect.names
    ? { ...check, expect: { ...check.expect, places: [...new Set(moves.flatMap(({ places }) => places))] } }
    : check;

/** A failing test to put into a file, and the word that shows that it ran. */
interface Probe {
  move: Move;
  path: string;
  word: string;
  isHarmless?: boolean;
}

type Run = (tree: string, probes: Probe[]) => Promise<TrialResult>;

/**
 * Not every command names or counts its tests, and a later one may still be red. So a failing test is put where tests
 * went and where they came from. Says why the candidate loses if some command of the campaign notices only the latter.
 */
export async function findUnreachedMove(
  { vault, checker, outcomes }: Pick<ProvingTools, 'vault' | 'checker' | 'outcomes'>,
  contract: Contract,
  { moves, restored }: StandingTrees,
  scope: EffectScope,
): Promise<string | undefined> {
  const probesAt = (end: 'from' | 'to', some: Move[]): Probe[] =>
    some.map((move) => ({ move, path: move[end], word: `campaign_probe_${moves.indexOf(move)}_fails` }));
  const probed = moves.filter(({ probe }) => probe);

  for (const check of probed.length > 0 ? distinctChecks([...wholeGate(contract), ...(contract.later ?? [])]) : []) {
    const run: Run = async (tree, probes) => {
      const files = probes.length > 0 ? await vault.readFiles(tree, [...new Set(probes.map(({ path }) => path))]) : [];
      const changes = files.map(({ path, bytes, executable }) => {
        const added = probes.filter((probe) => probe.path === path).map(textOf);
        return [path, { bytes: Buffer.concat([bytes, Buffer.from(added.join(''))]), executable }] as const;
      });
      const broken = await vault.amend(tree, Object.fromEntries(changes));
      const key = `${outcomes.folder}/probes/${shortHash(broken)}`;
      return checker.run(trialOf(contract, key, broken, [{ ...check, expect: {}, ownBuild: true }]), scope);
    };
    const arrived = await noticed(run, restored, probesAt('to', probed));
    const left = probesAt(
      'from',
      probed.filter((move) => !arrived.includes(move)),
    );
    // A command that is red on the input may hide one more failure there.
    for (const tree of [contract.input, restored])
      for (const move of await noticed(run, tree, left))
        if (await mindsOutcome(run, tree, probesAt('from', [move])))
          return `Tests moved from ${move.from} to ${move.to}, such as ${move.title}, but this command runs only those of the former: ${check.command}`;
  }
  return undefined;
}

const textOf = ({ move, word, isHarmless }: Probe): string =>
  move.probe.replaceAll(PROBE.name, word).replace(PROBE.outcome, isHarmless ? '0' : '1');

/** All are tried at once. A run may stop at its first failure, so those that it does not name are tried again. */
async function noticed(run: Run, tree: string, probes: Probe[]): Promise<Move[]> {
  if (probes.length === 0) return [];
  const broken = await run(tree, probes);
  if (broken.status === 'GREEN') return [];
  const named = namedIn(broken, probes);
  const others = probes.filter((probe) => !named.includes(probe));
  if (named.length > 0) return [...named.map(({ move }) => move), ...(await noticed(run, tree, others))];
  if (summaryOf(await run(tree, [])) === summaryOf(broken)) return [];
  if (probes.length === 1) return probes.map(({ move }) => move);
  const moves: Move[] = [];
  for (const probe of probes) moves.push(...(await noticed(run, tree, [probe])));
  return moves;
}

/** A command that only reads the file, as a limit on its length does, treats a passing test like a failing one. */
async function mindsOutcome(run: Run, tree: string, probes: Probe[]): Promise<boolean> {
  const harmless = probes.map((probe) => ({ ...probe, isHarmless: true }));
  const [passing, failing] = [await run(tree, harmless), await run(tree, probes)];
  return summaryOf(passing) !== summaryOf(failing) || namedIn(failing, probes).length > namedIn(passing, probes).length;
}

function namedIn({ output, failures = [], names }: TrialResult, probes: Probe[]): Probe[] {
  const printed = [output.stdout, output.stderr, ...failures, ...(names?.failed ?? [])].join('\n');
  return probes.filter(({ word }) => printed.includes(word));
}

const summaryOf = ({ status, exitCode, tally }: TrialResult): string =>
  [status, exitCode, tally && tally.total - tally.passed].join();
