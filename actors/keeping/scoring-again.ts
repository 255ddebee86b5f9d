import type { KeptCandidate } from '../../machines/commander/kept-work.ts';
import type { CampaignTask } from '../../machines/proving/task.ts';
import { isGreen, rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundOutcome, RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { defersGate } from '../proving/code-scoring.ts';
import { packetOf } from '../records/packet.ts';
import type { Records } from '../records/records.ts';
import { keepRanking } from '../round/round-files.ts';
import { refit } from './refitting.ts';
import type { KeepingTools } from './tools.ts';

const OTHER_OBJECTIVE = 'It passes, but it was written for another objective, so it is only a start.';
const UNFINISHED = 'It passes, but its unit had not finished, so it is only a start.';

/** What a unit said beside its files: the probes that it offered, and how many tests it wrote. */
const answersOf = (round: string, unit: string): string[] => [
  `${round}/probes_${unit}.json`,
  `${round}/tests_${unit}.txt`,
];

/** Line breaks and indentation aside, so that a file which was only formatted asks for the same. */
export function isSameObjective(records: Records, ...contractRefs: [string, string]): boolean {
  const [a, b] = contractRefs.map((reference) =>
    packetOf(records, reference, { generation: 0 }).phase?.objective.replace(/\s+/g, ' '),
  );
  return a === b;
}

/** A round in which kept candidates stand in for the units. Each distinct one is scored, and the round closes, as in any other. */
export async function scoreAgain(
  tools: KeepingTools,
  spec: RoundSpec<CampaignTask>,
  candidates: KeptCandidate[],
  scope: EffectScope,
): Promise<RoundOutcome> {
  const { records, evidence, vault, clock } = tools;
  const { key, kind, task } = spec;
  const contest = tools.contestOf(task);
  const { input } = records.get('contract', task.contractRef);
  const rules = contest.setting(spec).capture?.scope ?? records.get('contract', task.contractRef).scope;
  // Reviewers read a harness against the objective again, whereas only the fitness would hold code to it.
  const doubtOf = ({ contractRef, wasCut }: KeptCandidate): string =>
    task.type === 'code' && !isSameObjective(records, contractRef, task.contractRef)
      ? OTHER_OBJECTIVE
      : (wasCut && UNFINISHED) || '';
  const ordered = candidates.toSorted((a, b) => doubtOf(a).length - doubtOf(b).length);
  const fitted = [];
  for (const kept of distinctBy(ordered, ({ tree }) => tree)) {
    const from = kept.from ?? records.get('contract', kept.contractRef).input;
    fitted.push({ kept, entry: await refit(vault, { tree: kept.tree, from, input, scope: rules }) });
  }
  const entries = distinctBy(fitted, ({ kept, entry }) => ('candidate' in entry ? entry.candidate : kept.tree));
  // A bar that is dismissed meanwhile has the whole round scored anew, by tests that know of no doubt.
  const hasDoubts = entries.some(({ kept }) => doubtOf(kept));

  const results = entries.map(async ({ kept, entry }, index): Promise<UnitResult> => {
    // Units of different rounds have the same numbers.
    const unit = String(index + 1).padStart(2, '0');
    if ('failure' in entry)
      return { unit, status: entry.failure, reason: entry.reason, tally: null, candidate: null, lines: 0 };
    answersOf(kept.round, kept.unit).forEach((answer, nth) => {
      const text = evidence.read(answer);
      if (text !== undefined) evidence.write(answersOf(key, unit)[nth] as string, text);
    });
    evidence.write(`${key}/origin_${unit}.txt`, `Unit ${kept.unit} of ${kept.round}\n`);
    const { status, reason, tally, gatePassed, barredBy, unmet, trimmed } = await contest.check(
      spec,
      unit,
      entry.candidate,
      scope,
    );
    const { candidate, lines } = trimmed ?? entry;
    const result = { unit, status, reason, tally, gatePassed, candidate, lines, wasCut: kept.wasCut };
    const doubt = doubtOf(kept);
    if (!doubt) return { ...result, unmet, ...(!hasDoubts && { barredBy }) };
    return isGreen(result) ? { ...result, status: 'UNFINISHED', reason: doubt } : result;
  });
  const scored = rankResults(await Promise.all(results), spec.medianRule);
  const closes = task.type !== 'code' || kind === 'repair' || defersGate(task) || spec.place.lineage !== undefined;
  const ranking = (closes && (await contest.close?.(spec, scored, scope))) || scored;
  keepRanking(evidence, key, ranking);
  return { key, kind, refusedBy: null, ranking, oversized: [], waitedMs: 0, at: clock.now() };
}

function distinctBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}
