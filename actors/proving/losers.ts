import { mayBeFixedLate } from '../../machines/proving/findings.ts';
import type { ReconsiderInput } from '../../machines/proving/setup.ts';
import type { Stock } from '../../machines/proving/stand-ins.ts';
import { type Candidate, isSound } from '../../machines/proving/work.ts';
import { deservesAnotherTry } from '../../machines/round/outcomes.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { readRanking } from '../records/evidence.ts';
import { contractKey, stepsOf } from '../records/steps.ts';
import { checksKey, readFailure } from './checker.ts';
import { wholeGate } from './checks.ts';
import { owedIn } from './code-scoring.ts';
import { passesTests, untestedIn } from './confirming.ts';
import type { ProvingTools } from './tools.ts';

type Tools = Pick<ProvingTools, 'records' | 'evidence' | 'outcomes'>;

export interface PaidRound {
  key: string;
  /** It repaired work that had been refuted. */
  isReviewed: boolean;
  ranking: UnitResult[];
  /** The trees in it that are worth testing again. */
  losers: string[];
}

/** The rounds of a stock, the latest first. Each tree is a loser of one at most. */
export function roundsWithLosers(tools: Tools, input: ReconsiderInput, stock: Stock): PaidRound[] {
  const { work } = input;
  const seen = new Set([stock.champion?.tree]);
  // A red tree has not been tried on a finding that has no reproducer, or that was set aside.
  const mayHideFix = untestedIn(work).length > 0 || work.findings.some(mayBeFixedLate);
  // A partial repair may have lost to one whose own fix was luck.
  const meetsFinding = ({ unmet }: UnitResult): boolean =>
    unmet !== undefined && owedIn(work).some(({ id }) => !unmet.includes(id));
  return roundsOf(tools, input, stock).flatMap(({ key, isReviewed }) => {
    const ranking = readRanking(tools.evidence, key);
    const losers = ranking.flatMap((result) => {
      const { candidate: tree, wasCut, status, isNearMiss } = result;
      if (!tree || wasCut || status === 'TIMEOUT' || seen.has(tree)) return [];
      const lostToRun = !passesTests(result) && readFailure(tools.evidence, checksKey(key, tree)) !== undefined;
      const mayHelp = isSound(work)
        ? (lostToRun && (isNearMiss || mayHideFix)) || meetsFinding(result)
        : lostToRun || passesTests(result);
      if (!mayHelp || !isWorthTesting(tools, input, tree)) return [];
      seen.add(tree);
      return tree;
    });
    return losers.length > 0 ? { key, isReviewed, ranking, losers } : [];
  });
}

/** A champion of before an edit was chosen under another contract. */
export function mayReturn(tools: Tools, input: ReconsiderInput, { tree, round }: Candidate): boolean {
  const { contractRef, work } = input;
  const isCurrent =
    [work.champion?.tree, tools.records.get('contract', contractRef).input].includes(tree) ||
    tools.evidence.read(contractKey(round)) === contractRef;
  return isCurrent && isWorthTesting(tools, input, tree);
}

/** A tree stands in once, and no command may have shown that it is at fault. */
function isWorthTesting({ records, outcomes }: Tools, { contractRef, work }: ReconsiderInput, tree: string): boolean {
  return (
    !work.stoodIn?.includes(tree) &&
    wholeGate(records.get('contract', contractRef)).every((check) =>
      deservesAnotherTry(outcomes.of(tree, check), check.control ? outcomes.of(check.control, check) : undefined),
    )
  );
}

/** Work from before an edit was written for another contract, and work from before a fix lacks it. */
function roundsOf(
  { evidence }: Tools,
  { contractRef, place, work }: ReconsiderInput,
  { lineage, champion, findings }: Stock,
): Pick<PaidRound, 'key' | 'isReviewed'>[] {
  const steps = stepsOf(evidence, place.phase ?? null)
    .filter((step) => step.lineage === lineage)
    .toSorted((a, b) => b.serial - a.serial);
  const crownedAt = steps.find(({ key }) => key === champion?.round)?.serial ?? 0;
  // The commander's repairs start from what a squad has refuted.
  const refutedAt = lineage ? (steps.find(({ name }) => name === 'refute')?.serial ?? Number.POSITIVE_INFINITY) : 0;
  const needsRepair = isSound(work) || findings.some(({ state }) => state === 'repaired' || state === 'merged');
  return steps.flatMap(({ key, name, serial }) => {
    const isReviewed = name === 'repair' && serial > refutedAt;
    const isOfUse = !needsRepair || (isReviewed && serial >= crownedAt);
    return isOfUse && evidence.read(contractKey(key)) === contractRef ? { key, isReviewed } : [];
  });
}
