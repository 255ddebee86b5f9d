import type { Place } from '../../machines/round/result.ts';
import { referencesOf, withClaimsRechecked } from '../../machines/succession/claims.ts';
import type { Frontier } from '../../machines/succession/frontier.ts';
import { successionMachine } from '../../machines/succession/machine.ts';
import type { Effects } from '../host/effects.ts';
import type { Files } from '../ports/files.ts';
import { readFrontier, writeFrontier } from './frontier-files.ts';
import { enqueueSuccessors, readQueue } from './queue-file.ts';

export interface Arms {
  files: Files;
  /** Holds the queue and every arm's frontier. */
  folder: string;
  /** Whether the reference leads to something that this arm produced. */
  resolve(arm: string, reference: string): Promise<boolean>;
}

export function createSuccessionActor(
  options: Arms & { effects: Pick<Effects<never>, 'task'> },
): typeof successionMachine {
  const { effects, files, folder } = options;
  return successionMachine.provide({
    actors: {
      loadFrontier: effects.task(async ({ arm }: { arm: string }) => {
        // A damaged queue is refused before the frontier changes.
        readQueue(files, folder);
        return readFrontier(files, folder, arm) ?? null;
      }),
      resolveReferences: effects.task(({ arm, references }: { arm: string; references: string[] }) =>
        keepResolving(options, arm, references),
      ),
      saveFrontier: effects.task(async (frontier: Frontier) => writeFrontier(files, folder, frontier)),
      enqueueSuccessors: effects.task(async (frontier: Frontier) => enqueueSuccessors(files, folder, frontier)),
    },
  });
}

/** The frontier to hand to a run that starts or resumes: its stored claims are resolved again first. */
export async function recheckFrontier(arms: Arms, arm: string): Promise<Frontier | undefined> {
  const stored = readFrontier(arms.files, arms.folder, arm);
  if (!stored) return undefined;
  const frontier = withClaimsRechecked(stored, await keepResolving(arms, arm, referencesOf(stored)));
  if (JSON.stringify(frontier) !== JSON.stringify(stored)) writeFrontier(arms.files, arms.folder, frontier);
  return frontier;
}

async function keepResolving({ resolve }: Arms, arm: string, references: string[]): Promise<string[]> {
  const resolved: string[] = [];
  for (const reference of references) if (await resolve(arm, reference)) resolved.push(reference);
  return resolved;
}

/** In a campaign, an arm is a lineage within a phase. */
export const armOf = ({ phase, lineage }: Place): string => `${phase}/${lineage}`;

/** The commander's own rounds belong to no arm. */
export const frontierAt = async (arms: Arms, place: Place): Promise<Frontier | undefined> =>
  place.lineage === undefined ? undefined : recheckFrontier(arms, armOf(place));
