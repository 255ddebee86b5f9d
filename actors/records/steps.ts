import { commanderFolder, STATE_FOLDER } from '../../machines/state-folder.ts';
import type { EvidenceFolder } from './evidence.ts';

export interface StoredStep {
  key: string;
  lineage?: string;
  serial: number;
  name: string;
}

/** The numbered evidence folders of a phase, or of finalization. */
export function stepsOf(evidence: EvidenceFolder, phase: string | null): StoredStep[] {
  const inside = (folder: string): string[] => evidence.list(folder).map((name) => `${folder}/${name}`);
  const lineages = phase === null ? [] : inside(STATE_FOLDER.phases.key(phase, 'squads'));
  return [commanderFolder(phase), ...lineages.flatMap(inside)].flatMap(inside).flatMap((key) => {
    const [, lineage, serial, name = ''] = /(?:\/squads\/([^/]+)\/g\d+)?\/(\d+)-([a-z-]+)$/.exec(key) ?? [];
    return serial ? { key, lineage, serial: Number(serial), name } : [];
  });
}

/** Names the contract that the units of a round of code worked under. */
export const contractKey = (round: string): string => `${round}/contract.txt`;
