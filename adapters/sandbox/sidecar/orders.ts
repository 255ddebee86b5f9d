import type { Keeping } from '../login/keeper.ts';

/** They may hold a proxy's password, so they travel in the environment and never reach a disk or a command line. */
export const ORDERS_VARIABLE = 'CAMPAIGN_SIDECAR';

/** What the sidecar does for one job. */
export interface Orders {
  /** The job's `NODE_OPTIONS`, which are not for the sidecar. */
  nodeOptions?: string;
  keeping?: Keeping;
}
