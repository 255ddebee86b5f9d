import { CampaignError } from '../../machines/errors.ts';
import type { Files } from '../ports/files.ts';
import type { Confinement } from '../ports/jobs.ts';
import type { Layout, Workspace, Workspaces } from '../ports/workspaces.ts';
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
  const lease = await workspaces.lease(key, { ...layout, overlays: [] }, signal);
  if ('setupFailed' in lease) {
    const { logPath } = lease.setupFailed;
    throw new CampaignError(
      'INFRASTRUCTURE_FAILED',
      `The setup command failed on a tree that it has to work on. Mend the cause, then resume. From ${logPath}:\n${files.tail(logPath, 2000)}`,
    );
  }
  return { cwd: lease.path, candidatePath: lease.path, confinement: confine(lease) };
}
