import { join } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';
import type { Files } from '../ports/files.ts';
import type { Confinement } from '../ports/jobs.ts';
import type { Layout, Lease, Workspace, Workspaces } from '../ports/workspaces.ts';
import type { Seating } from '../round/contest.ts';

export interface SeatPorts {
  files: Files;
  workspaces: Workspaces;
  confine(workspace: Workspace): Confinement | undefined;
}

export const seatKey = ({ key }: { key: string }, unit: string): string => `${key}/units/${unit}`;

/** A blind workspace for one model, with no held-out test in it. */
export async function seatInWorkspace(
  { files, workspaces, confine }: SeatPorts,
  key: string,
  layout: Omit<Layout, 'overlays'>,
  signal: AbortSignal,
): Promise<Seating> {
  const take = (inputSetup: boolean): Promise<Lease> =>
    workspaces.lease(key, { ...layout, overlays: [], inputSetup }, signal);
  const own = await take(false);
  const lease = 'setupFailed' in own && layout.tree !== layout.input ? await take(true) : own;
  if ('setupFailed' in lease) {
    const { logPath } = lease.setupFailed;
    throw new CampaignError(
      'INFRASTRUCTURE_FAILED',
      `The setup command failed on a tree that it has to work on. Mend the cause, then resume. From ${logPath}:\n${files.tail(logPath, 2000)}`,
    );
  }
  // Nothing in .git is part of a candidate, or is left for the next occupant.
  const junitPath = join(lease.path, '.git/junit.xml');
  return { cwd: lease.path, candidatePath: lease.path, junitPath, confinement: confine(lease) };
}
