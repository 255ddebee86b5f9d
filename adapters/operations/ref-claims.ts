import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { storedCampaign } from '../../actors/campaign/opening.ts';
import type { RefClaim, RefClaims, RepositoryFacts, RivalClaim } from '../../actors/ports/repository.ts';
import type { SavedState } from '../../actors/ports/store.ts';
import { sha256, shortHash } from '../../actors/records/hash.ts';
import { isWithin } from '../../machines/paths.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { realPath } from '../disk/real-path.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { isSameCheckout } from '../git/checkout-marks.ts';
import { findCheckoutRoot } from '../git/checkout-root.ts';
import { takeLock } from '../store/lock.ts';
import { readSavedState, snapshotPath } from '../store/snapshot-file.ts';
import { stateHome } from '../store/state-home.ts';
import { readStatus } from './status.ts';

const LOCK_TRIES = 50;

type StoredClaim = RefClaim & { state: string };

/**
 * Notes in the user's state folder which refs a campaign will make. A note only points at a campaign, whose own state
 * says whether it still holds, so none has to be withdrawn and a crash leaves nothing in the way.
 */
export function createRefClaims(state: string, repo: string): RefClaims {
  const folder = claimsFolder();
  return {
    async claimRefs(claim) {
      const root = findCheckoutRoot(repo) ?? repo;
      // A home folder can be a checkout too, and that is never written to.
      if (isWithin(realPath(folder), root)) return [];
      const release = await lockFolder(folder);
      // With --state, a campaign needs no home that it can write to.
      if (!release) return [];
      try {
        const rivals = liveClaims().flatMap((other) => (other.state === state ? [] : clashes(claim, root, other)));
        const path = join(folder, `${shortHash(sha256(state))}.json`);
        if (rivals.length === 0) orUndefined(() => diskFiles.write(path, JSON.stringify({ ...claim, state })));
        return rivals;
      } finally {
        release();
      }
    },
  };
}

/** Whether a running or waiting campaign, other than the one in `state`, is going to make this ref. It only reads. */
export const isClaimed = (ref: string, state: string, { root, gitFolder }: RepositoryFacts): boolean =>
  (orUndefined(claimFiles) ?? [])
    .flatMap((path) => readClaim(path) ?? [])
    .some((other) => other.state !== state && clashes({ id: '', gitFolder, refs: [ref] }, root, other).length > 0);

async function lockFolder(folder: string): Promise<(() => void) | undefined> {
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    try {
      mkdirSync(folder, { recursive: true });
      return takeLock(join(folder, 'lock'));
    } catch (error) {
      if ((error as { code?: string }).code !== 'OWNED') break;
      await setTimeout(50);
    }
  }
  return undefined;
}

const claimsFolder = (): string => join(stateHome(), 'claims');

const claimFiles = (): string[] =>
  diskFiles.list(claimsFolder()).flatMap((name) => (name.endsWith('.json') ? join(claimsFolder(), name) : []));

const readClaim = (path: string) => orUndefined((): StoredClaim => JSON.parse(diskFiles.read(path) ?? ''));

/** Also removes those whose campaign is gone. */
const liveClaims = (): StoredClaim[] =>
  claimFiles().flatMap((path) => {
    const claim = readClaim(path);
    if (claim && orUndefined(() => diskFiles.size(snapshotPath(claim.state))) !== undefined) return [claim];
    diskFiles.remove(path);
    return [];
  });

function clashes(claim: RefClaim, root: string, other: StoredClaim): RivalClaim[] {
  const refs = claim.refs.filter((ref) => other.refs.some((each) => isWithin(ref, each) || isWithin(each, ref)));
  const holder = refs.length > 0 ? orUndefined(() => holderOf(other, claim.gitFolder, root)) : undefined;
  return holder ? refs.map((ref) => ({ ref, state: other.state, ...holder })) : [];
}

function holderOf(
  { state, id }: StoredClaim,
  gitFolder: string,
  root: string,
): Pick<RivalClaim, 'isRunning'> | undefined {
  const { settings, spend } = storedCampaign(readSavedState(state) as SavedState, state).extras;
  // Its settings follow a repository that has moved only once it is resumed there.
  if (settings.gitFolder !== gitFolder && !isSameCheckout(state, root)) return undefined;
  const { status } = readStatus({ state });
  // One that has spent nothing, or has given up, has nothing to lose.
  const isWaiting = spend.calls > 0 && status !== 'complete' && status !== 'not-achieved';
  const isRunning = status === 'running';
  return settings.id === id && (isRunning || isWaiting) ? { isRunning } : undefined;
}
