import type { Confinement } from '../../actors/ports/jobs.ts';
import type { Supplies, Workspace } from '../workspaces/workspaces.ts';

/** What a workspace adds to its occupant's confinement. */
export type Provided = Pick<Confinement, 'workspace'> & Supplies;

/** Where an occupant finds its workspace, and what the sandbox needs to put it there. */
export const siteOf = ({ path, shownAt, layers = [], supplies }: Workspace): { cwd: string; provided: Provided } => ({
  cwd: shownAt ?? path,
  provided: { ...supplies, ...(shownAt && { workspace: { folder: path, layers } }) },
});
