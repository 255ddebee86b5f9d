import type { RoundClock } from '../../machines/arbiter/machine.ts';
import type { SignalInput } from '../../machines/round/protocol.ts';
import { resultRow, type UnitResult } from '../../machines/round/result.ts';
import type { AgentReturn } from '../ports/worker.ts';
import { spoken } from '../prompts/markdown.ts';
import { type EvidenceFolder, rankingKey } from '../records/evidence.ts';

export function warningOf({ noticeMs = 60_000 }: RoundClock): string {
  const left = noticeMs < 60_000 ? `Only ${spoken(noticeMs)} are` : 'One minute is';
  return `${left} left. Finish your work now: every unit that has not returned by then is culled.`;
}

// The files of one round, under the names that the reference runners promise.

export const promptKey = (round: string): string => `${round}/prompt.md`;

/** What a unit said that handed in the candidate which it was given. */
export const wordsKey = (round: string, unit: string): string => `${round}/words_${unit}.txt`;

export function keepResponse(evidence: EvidenceFolder, round: string, unit: string, result: AgentReturn | null): void {
  const text = result?.status === 'answered' ? result.text : result && 'message' in result ? result.message : '';
  evidence.write(`${round}/response_${unit}.txt`, text);
  evidence.write(`${round}/stderr_${unit}.log`, result?.stderr ?? '');
}

export const keepResult = (evidence: EvidenceFolder, round: string, result: UnitResult): void =>
  evidence.update(`${round}/result_${result.unit}.tsv`, resultRow(result));

export function keepSignals(
  evidence: EvidenceFolder,
  { spec: { key, clock }, pass, warnedAt }: SignalInput,
  leader: 'sol' | 'lead',
): void {
  if (warnedAt !== null) {
    const cause =
      pass && warnedAt >= pass.at + clock.warnAfterMs
        ? `${leader.toUpperCase()}_PASS_ONE_MINUTE_WARNING`
        : 'TIMEOUT_WARNING';
    evidence.update(`${key}/group_events.tsv`, `${epochSeconds(warnedAt)}\t${cause}\t${warningOf(clock)}\n`);
  }
  if (pass) evidence.update(`${key}/first_${leader}_pass`, `${epochSeconds(pass.at)}\t${pass.unit}\n`);
}

export function keepRanking(evidence: EvidenceFolder, round: string, ranking: UnitResult[]): void {
  for (const result of ranking) keepResult(evidence, round, result);
  const inUnitOrder = ranking.toSorted((a, b) => Number(a.unit) - Number(b.unit));
  evidence.write(`${round}/results.tsv`, inUnitOrder.map(resultRow).join(''));
  evidence.writeDurably(rankingKey(round), JSON.stringify(ranking, null, 1));
}

const epochSeconds = (time: number): number => Math.floor(time / 1000);
