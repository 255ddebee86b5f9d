import { join } from 'node:path';
import type { UnitResult } from '../../machines/round/result.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Files } from '../ports/files.ts';
import type { Vault } from '../ports/vault.ts';
import { type Doubts, doubtsIn } from './doubts.ts';
import { droppedFrom, shortlist } from './dropped.ts';
import { shortHash } from './hash.ts';

/** The files of a state folder, by key. */
export interface EvidenceFolder
  extends Pick<Files, 'read' | 'tail' | 'size' | 'write' | 'writeDurably' | 'list' | 'remove'> {
  /** Writes only what differs, so that a file keeps the time at which it first appeared. */
  update(key: string, text: string): void;
  pathOf(key: string): string;
}

export function createEvidence(files: Files, state: string): EvidenceFolder {
  const pathOf = (key: string): string => join(state, key);
  return {
    pathOf,
    read: (key) => files.read(pathOf(key)),
    tail: (key, bytes) => files.tail(pathOf(key), bytes),
    size: (key) => files.size(pathOf(key)),
    write: (key, content) => files.write(pathOf(key), content),
    writeDurably: (key, content) => files.writeDurably(pathOf(key), content),
    update: (key, text) => void (files.read(pathOf(key)) === text || files.write(pathOf(key), text)),
    list: (key) => files.list(pathOf(key)),
    remove: (key) => files.remove(pathOf(key)),
  };
}

export const rankingKey = (round: string): string => `${round}/ranking.json`;

export const readRanking = (evidence: EvidenceFolder, round: string): UnitResult[] =>
  JSON.parse(evidence.read(rankingKey(round)) ?? '[]');

/** The vault, with each patch between two of its trees kept once as evidence. */
export interface PatchVault extends Vault, Doubts {
  /** Gives the patch's key. */
  keepPatch(from: string, to: string): Promise<string>;
  readPatch(from: string, to: string): Promise<string>;
  droppedFrom(candidate: string): string[];
}

export function withPatches(vault: Vault, evidence: EvidenceFolder): PatchVault {
  async function keepPatch(from: string, to: string): Promise<string> {
    const key = STATE_FOLDER.patches.key(`${shortHash(from)}-${shortHash(to)}.patch`);
    if (evidence.size(key) === undefined) await vault.writePatch(from, to, evidence.pathOf(key));
    return key;
  }
  return {
    ...vault,
    ...doubtsIn(evidence),
    keepPatch,
    droppedFrom: (candidate) => shortlist(droppedFrom(evidence, candidate)),
    readPatch: async (from, to) => evidence.read(await keepPatch(from, to)) ?? '',
  };
}
