import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Files } from '../ports/files.ts';
import { shortHash } from './hash.ts';

/** Why a candidate's green run may be forged, where that could be neither proven nor ruled out. */
export interface Doubts {
  doubtOn(candidate: string): string | null;
  keepDoubt(candidate: string, doubt: string | null): void;
}

const keyOf = (candidate: string): string => STATE_FOLDER.doubts.key(`${shortHash(candidate)}.txt`);

export const doubtsIn = (evidence: Pick<Files, 'read' | 'write' | 'remove'>): Doubts => ({
  doubtOn: (candidate) => evidence.read(keyOf(candidate)) || null,
  keepDoubt: (candidate, doubt) =>
    doubt ? evidence.write(keyOf(candidate), doubt) : evidence.remove(keyOf(candidate)),
});
