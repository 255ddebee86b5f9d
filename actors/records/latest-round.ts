import type { Place, RoundKind, UnitResult } from '../../machines/round/result.ts';
import { commanderFolder, squadFolder } from '../../machines/state-folder.ts';
import { type EvidenceFolder, rankingKey, readRanking } from './evidence.ts';

export interface EndedRound {
  key: string;
  kind: RoundKind;
  ranking: UnitResult[];
}

/** The last round that ended for a lineage, in any generation, or for the commander. A snapshot does not keep it. */
export function latestRound(
  evidence: EvidenceFolder,
  { phase, lineage }: Partial<Place>,
  kinds?: RoundKind[],
): EndedRound | undefined {
  const inside = (folder: string): string[] => evidence.list(folder).map((name) => `${folder}/${name}`);
  const folders =
    lineage === undefined
      ? [commanderFolder(phase ?? null)]
      : inside(squadFolder(phase, lineage)).filter((key) => /\/g\d+$/.test(key));
  const latest = folders
    .flatMap(inside)
    .flatMap((key) => {
      const [, serial, kind] = /\/(\d+)-([a-z]+)$/.exec(key) ?? [];
      return kind ? { key, serial: Number(serial), kind: kind as RoundKind } : [];
    })
    .filter(({ kind }) => kinds?.includes(kind) ?? true)
    .sort((a, b) => b.serial - a.serial)
    .find(({ key }) => evidence.size(rankingKey(key)) !== undefined);
  return latest && { key: latest.key, kind: latest.kind, ranking: readRanking(evidence, latest.key) };
}
