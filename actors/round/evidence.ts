import { join } from 'node:path';
import type { SignalInput } from '../../machines/round/protocol.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { ROSTERS } from '../../machines/round/roster.ts';
import { formatTally } from '../../machines/round/tally.ts';
import type { AgentResult } from '../ports/agents.ts';
import type { Files } from '../ports/files.ts';

const WARNING = 'One minute is left. Finish your work now: every unit that has not returned by then is culled.';
const STDERR_BYTES = 1_000_000;

/** The files of one round, under the names that the reference runners promise. */
export interface RoundEvidence {
  folder: string;
  promptPath: string;
  warningFolder: string;
  warningPath(unit: string): string;
  keepResponse(unit: string, result: AgentResult | null): void;
  keepResult(result: UnitResult): void;
  keepSignals(signals: SignalInput): void;
  keepRanking(ranking: UnitResult[]): void;
}

export function roundEvidence(files: Files, folder: string, warnings: string): RoundEvidence {
  const warningFolder = join(folder, warnings);
  const warningPath = (unit: string): string => join(warningFolder, `warning_${unit}.txt`);
  const keep = (path: string, text: string): void => {
    if (files.read(path) !== text) files.write(path, text);
  };
  const keepResult = (result: UnitResult): void => keep(join(folder, `result_${result.unit}.tsv`), resultRow(result));
  return {
    folder,
    promptPath: join(folder, 'prompt.md'),
    warningFolder,
    warningPath,
    keepResult,
    keepResponse(unit, result) {
      const text = result?.status === 'answered' ? result.text : result && 'message' in result ? result.message : '';
      files.write(join(folder, `response_${unit}.txt`), text);
      files.write(
        join(folder, `stderr_${unit}.log`),
        result?.stderrPath ? files.tail(result.stderrPath, STDERR_BYTES) : '',
      );
    },
    keepSignals({ spec, pass, warnedAt }) {
      if (warnedAt !== null) {
        for (const { unit } of ROSTERS[spec.roster]) keep(warningPath(unit), `${WARNING}\n`);
        keep(join(folder, 'group_events.tsv'), `${epochSeconds(warnedAt)}\tSOL_PASS_ONE_MINUTE_WARNING\t${WARNING}\n`);
      }
      if (pass) keep(join(folder, 'first_sol_pass'), `${epochSeconds(pass.at)}\t${pass.unit}\n`);
    },
    keepRanking(ranking) {
      ranking.forEach(keepResult);
      const inUnitOrder = ranking.toSorted((a, b) => Number(a.unit) - Number(b.unit));
      files.write(join(folder, 'results.tsv'), inUnitOrder.map(resultRow).join(''));
      files.writeDurably(join(folder, 'ranking.json'), JSON.stringify(ranking, null, 1));
    },
  };
}

export const readRanking = (files: Files, folder: string): UnitResult[] =>
  JSON.parse(files.read(join(folder, 'ranking.json')) ?? '[]');

/** A tally is shown only where it tells the truth: a full one must mean green. */
export function outcomeOf({ status, tally }: Pick<UnitResult, 'status' | 'tally'>): string {
  const isHonest = status === 'GREEN' || (status === 'RED' && tally !== null && tally.passed < tally.total);
  return tally && isHonest ? formatTally(tally) : status;
}

export const resultRow = (result: UnitResult): string =>
  `${result.unit}\t${outcomeOf(result)}\tmetric=${result.tally?.metric ?? 'NA'}\t${result.lines}L\n`;

const epochSeconds = (time: number): number => Math.floor(time / 1000);
