import type { Exhibit } from '../ports/worker.ts';
import type { EvidenceFolder } from './evidence.ts';

/** The files that a prompt refers to, by path. They are gathered as it is written, so it names none that is not there. */
export type Enclosures = Map<string, Exhibit>;

/** Gives the file's path in the agent's folder. Inside `.git`, it is never taken for a part of a unit's work. */
export function enclose(
  enclosures: Enclosures,
  name: string,
  content: { text: string } | { from: string; to: string },
): string {
  const path = `.git/${name}`;
  enclosures.set(path, { path, ...content });
  return path;
}

const keyOf = (round: string): string => `${round}/enclosures.json`;

/** A round's prompt is written once, and its units may be seated after a restart. */
export function keepEnclosures(evidence: EvidenceFolder, round: string, enclosures: Enclosures): void {
  if (enclosures.size > 0) evidence.writeDurably(keyOf(round), JSON.stringify([...enclosures.values()]));
}

export const enclosedIn = (evidence: EvidenceFolder, round: string): Exhibit[] =>
  JSON.parse(evidence.read(keyOf(round)) ?? '[]');
