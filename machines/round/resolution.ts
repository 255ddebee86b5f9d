import { mayHoldInlineTests } from './kept-tests/inline/languages.ts';
import { reviewInlineTests } from './kept-tests/inline/review.ts';
import { onlyAdds } from './kept-tests/only-adds.ts';
import { wordsOf } from './kept-tests/reading/tokens.ts';
import { isTestFile } from './test-conventions.ts';

/** One text file of a replayed checkpoint. A version is undefined where the file does not exist. */
export interface Versions {
  path: string;
  /** Before either side changed it. */
  ancestor?: string;
  upstream?: string;
  checkpoint?: string;
  /** As Git merged the two, with its markers. */
  merged?: string;
  resolved?: string;
}

const MARKERS = [/^<{7}(?: |$)/, /^={7}$/, /^>{7}(?: |$)/, /^\|{7}(?: |$)/];
const HUNK = /^<{7} [\s\S]*?^>{7} .*$/gm;

/** Why a file does not hold what both sides meant. `elsewhere` has the lines that the resolution adds to any file. */
export function resolutionFlaw(file: Versions, elsewhere: string[] = []): string | null {
  const { path, upstream, checkpoint } = file;
  if (hasMarkers(file)) return `${path} still has conflict markers.`;
  const kept = [...linesOf(file.resolved), ...elsewhere];
  if (weakensTests(file, upstream, checkpoint, kept)) return `${path} has lost or changed tests of the new base.`;
  if (weakensTests(file, checkpoint, upstream, kept)) return `${path} has lost or changed tests of the checkpoint.`;
  return dropsUpstream(file, kept) ? `${path} has lost what the new base changed in it.` : null;
}

/** A file may have such lines of its own, as a heading's underline or a test of a merge tool. */
function hasMarkers({ upstream, checkpoint, resolved }: Versions): boolean {
  const count = (text: string | undefined, marker: RegExp): number =>
    (text ?? '').split(/\r?\n/).filter((line) => marker.test(line)).length;
  const surplus = (marker: RegExp): boolean =>
    count(resolved, marker) > count(upstream, marker) + count(checkpoint, marker);
  return MARKERS.some(surplus);
}

/** Where the other side only added tests, this side's must all stand. Else its new lines must, unless both rewrote the same. */
function weakensTests(file: Versions, side: string | undefined, other: string | undefined, kept: string[]): boolean {
  const { path, ancestor = '', resolved = '' } = file;
  if (side === undefined || side === ancestor || resolved === side) return false;
  if (!isTestFile(path)) {
    const alters = (before: string, after = ''): boolean =>
      reviewInlineTests([{ path, isTestFile: false, before, after }]).violations.length > 0;
    return mayHoldInlineTests(path) && !alters(ancestor, other) && alters(side, resolved);
  }
  if (onlyAdds(path, ancestor, other ?? '')) return !onlyAdds(path, side, resolved);
  if (isContested(file)) return false;
  const present = new Set(kept);
  return without(side, ancestor).some((line) => !present.has(line));
}

/**
 * Upstream's lines may have to be adapted or moved, so what counts is that most of the words that it brought are still
 * there. Where both sides rewrote the same lines, one has to give way, and that is for a judge to weigh.
 */
function dropsUpstream(file: Versions, kept: string[]): boolean {
  const { ancestor, upstream, checkpoint, merged = '', resolved } = file;
  const wasDeleted = ancestor !== undefined && checkpoint === undefined;
  if (upstream === ancestor || upstream === checkpoint || wasDeleted) return false;
  if (upstream === undefined) return checkpoint === ancestor && resolved === ancestor;
  // Where upstream has renamed a file, the checkpoint's changes are merged in under a name that it never had.
  const isClash = isContested(file) || (checkpoint === undefined && merged !== upstream);
  const known = new Set(wordsOf([ancestor, checkpoint].join('\n')));
  const uncontested = new Set(wordsOf(isClash ? merged.replace(HUNK, '') : upstream));
  const brought = new Set(wordsOf(upstream).filter((word) => uncontested.has(word) && !known.has(word)));
  if (brought.size === 0) return !isClash && resolved === checkpoint && merged !== checkpoint;
  const present = new Set(kept.flatMap(wordsOf));
  return [...brought].filter((word) => present.has(word)).length * 2 < brought.size;
}

/** Both sides replaced or removed the same line. */
function isContested({ ancestor, upstream, checkpoint }: Versions): boolean {
  const goneUpstream = new Set(without(ancestor, upstream));
  return without(ancestor, checkpoint).some((line) => goneUpstream.has(line));
}

const linesOf = (text = ''): string[] => text.split('\n').flatMap((line) => line.trim() || []);

function without(text: string | undefined, other: string | undefined): string[] {
  const known = new Set(linesOf(other));
  return linesOf(text).filter((line) => !known.has(line));
}
