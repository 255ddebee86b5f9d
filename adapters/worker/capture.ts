import type { Vault } from '../../actors/ports/vault.ts';
import type { Capture, Frozen } from '../../actors/ports/worker.ts';
import { failed } from '../../actors/round/contest.ts';
import { cargoManifestsOf, textsOf } from '../../actors/round/texts.ts';
import { linesOf } from '../../machines/round/change.ts';
import { matchPaths } from '../../machines/round/path-patterns.ts';
import { findPlaceholder } from '../../machines/round/placeholders.ts';
import { createScopeRules } from '../../machines/round/scope.ts';
import { ConversionError } from '../git/conversions/conversion-error.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import { findLostNeed, ignoredCodeBeside } from './lost-needs.ts';

const CANDIDATE_LIMITS = { bytes: 64 * 2 ** 20, files: 10_000 } as const;

/** Freezes what a unit changed within its scope, as a tree in the vault. */
export const captureCandidate = (...args: Parameters<typeof captureInScope>): Promise<Frozen> =>
  captureInScope(...args).catch((error) =>
    error instanceof ConversionError ? failed('PROTECTED', error.message) : Promise.reject(error),
  );

async function captureInScope(
  { workspaces, vault }: { workspaces: Workspaces; vault: Vault },
  key: string,
  input: string,
  capture: Capture,
): Promise<Frozen> {
  if (!workspaces.find(key)) return failed('CRASH', 'Its workspace was deleted before its work was frozen.');
  const rules = createScopeRules(capture.scope);
  const changed = await workspaces.changedPaths(key);
  const relevant = changed.filter(({ path }) => rules.concerns(path));
  const bytes = relevant.reduce((total, file) => total + file.bytes, 0);
  if (bytes > CANDIDATE_LIMITS.bytes || relevant.length > CANDIDATE_LIMITS.files) {
    return failed(
      'TOO_LARGE',
      `It changed ${relevant.length} files of ${bytes} bytes. The limits are ${CANDIDATE_LIMITS.files} files and 64 MiB.`,
    );
  }
  const displacing = changed.find(({ path }) =>
    capture.verbatim?.some((file) => isAbove(file, path) || isAbove(path, file)),
  );
  if (displacing) return failed('PROTECTED', `${displacing.path} stands where a scope file has to be.`);
  const paths = relevant.map(({ path }) => path);
  const whole = await workspaces.freeze(key, paths);
  const changes = whole === input ? [] : await vault.diff(input, whole);
  const review = rules.review(changes, {
    ...(await cargoManifestsOf(vault, changes, whole)),
    ...(await textsOf(vault, changes.filter(rules.readsText), input, whole)),
  });
  if (review.violation) return failed('PROTECTED', review.violation);

  const isDropped = new Set(review.dropped);
  const isLost = (path: string): boolean => isDropped.has(path) || !rules.concerns(path);
  const dropped = changed.map(({ path }) => path).filter(isLost);
  const kept = changes.filter(({ path }) => !isDropped.has(path));
  const rewritten =
    capture.addsOnly && kept.find((change) => change.kind !== 'added' && (change.opaque || change.removedCount > 0));
  if (rewritten) return failed('PROTECTED', `A harness may only add, but ${rewritten.path} was changed.`);
  const keptPaths = paths.filter((path) => !isDropped.has(path));
  const candidate = isDropped.size === 0 ? whole : await workspaces.freeze(key, keptPaths);
  if ((kept.length === 0 && !capture.mayRestore) || candidate === capture.unchanged) {
    const named = dropped.length > 0 ? ` Dropped: ${dropped.slice(0, 5).join(', ').slice(0, 300)}` : '';
    return { ...failed('NO_OUTPUT', `It changed nothing that it may change.${named}`), dropped };
  }
  for (const { path, addedLines } of kept) {
    const placeholder = findPlaceholder(path, addedLines);
    if (placeholder) return { ...failed('PLACEHOLDER', placeholder), dropped, draft: candidate };
  }
  const isAwaited = matchPaths(capture.awaited ?? []);
  const ignored = capture.verbatim ? [] : await ignoredCodeBeside(workspaces, key, kept);
  const lost = [...changed.filter(({ path }) => isLost(path)), ...ignored].filter(
    ({ path }) => !rules.isByproduct(path) && !isAwaited(path),
  );
  const need =
    lost.length > 0 && (await findLostNeed({ workspaces, vault }, key, { input, candidate, kept, keptPaths, lost }));
  if (need) return { ...failed('INCOMPLETE', need), dropped, draft: candidate };
  const lines = kept.reduce((total, change) => total + linesOf(change), 0);
  const frozen = capture.verbatim ? await workspaces.freeze(key, capture.verbatim) : candidate;
  return { entry: { candidate: frozen, lines }, dropped };
}

const isAbove = (folder: string, path: string): boolean => path.startsWith(`${folder}/`);
