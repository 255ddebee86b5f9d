import { join } from 'node:path';
import { findPlaceholder } from '../../machines/round/placeholders.ts';
import { isGreen, rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { type Contest, failed } from '../round/contest.ts';
import { withoutEnclosingFence } from './answer-text.ts';
import { createFileScorer, type ScoredRound, type ScorerPorts, voided } from './file-scorer.ts';
import { createFrozenFiles } from './frozen-files.ts';
import type { TrustedFiles } from './trusted-files.ts';

const LARGEST_CANDIDATE_BYTES = 64 * 2 ** 20;

export interface FileRound extends ScoredRound {
  championPath: string;
  extension: string;
  prompt: string;
}

export const candidateName = (unit: string, extension: string): string => `cand_${unit}.${extension}`;

/** A candidate is one file. */
export function createFileContest(ports: ScorerPorts, round: FileRound, trusted: TrustedFiles): Contest<null> {
  const { files, marks } = ports;
  const { folder, extension } = round;
  const fileName = (unit: string): string => candidateName(unit, extension);
  const frozen = createFrozenFiles(ports, join(folder, 'frozen'));
  const scorer = createFileScorer(ports, round, trusted, frozen);

  /** Scores the leader again while its result is in doubt, until one stands. */
  async function withSureLeader(scored: UnitResult[], signal: AbortSignal): Promise<UnitResult[]> {
    const settled = new Set<string>();
    let ranking = scored;
    for (;;) {
      const { candidate, unit = '' } = ranking.find(isGreen) ?? {};
      if (!candidate || settled.has(candidate) || !scorer.isInDoubt(candidate)) return ranking;
      settled.add(candidate);
      const score = await scorer.scoreAgain(candidate, fileName(unit), signal);
      ranking = rankResults(
        ranking.map((result) => (result.candidate === candidate ? { ...result, ...score } : result)),
        true,
      );
    }
  }

  function unlessVoid(result: UnitResult): UnitResult {
    if (!isGreen(result)) return result;
    const reason =
      scorer.whyRoundIsVoid() ?? (!frozen.isIntact(result.candidate ?? '') && 'Its frozen copy was changed.');
    return reason ? { ...result, ...voided(reason) } : result;
  }

  return {
    prompt: async () => round.prompt,
    setting: () => ({ layout: null }),
    async entryOf(_, unit, answer) {
      const path = join(folder, fileName(unit));
      const size = files.size(path) ?? 0;
      if (size > LARGEST_CANDIDATE_BYTES)
        return failed('TOO_LARGE', `Its file has ${size} bytes, and the limit is 64 MiB.`);
      const bytes = (size > 0 && files.readBytes(path)) || Buffer.from(withoutEnclosingFence(answer.text));
      const text = new TextDecoder().decode(bytes);
      if (text.trim() === '') return failed('NO_OUTPUT', 'It wrote no file and gave no answer.');
      if (size === 0) {
        files.remove(path);
        files.write(path, bytes);
      }
      const lines = text.replace(/\n$/, '').split('\n');
      const placeholder = findPlaceholder(fileName(unit), lines);
      if (placeholder) return failed('PLACEHOLDER', placeholder);
      return { entry: { candidate: frozen.keep(bytes, marks.isExecutable(path)), lines: lines.length } };
    },
    check: (_, unit, hash, { signal }) => scorer.score(hash, fileName(unit), signal),
    async close(_, scored, { signal }) {
      const ranking = rankResults((await withSureLeader(scored.map(unlessVoid), signal)).map(unlessVoid), false);
      const champion = ranking.find(isGreen)?.candidate;
      files.remove(round.championPath);
      if (champion) frozen.copy(champion, round.championPath, files.writeDurably);
      return ranking;
    },
  };
}
