import type { Keeping } from '../login/keeper.ts';
import type { NetworkRules } from '../network/rules.ts';

/** They may hold a proxy's password, so they travel in the environment and never reach a disk or a command line. */
export const ORDERS_VARIABLE = 'CAMPAIGN_SIDECAR';

/** What the sidecar does for one job. */
export interface Orders {
  /** The job's variables that would steer the sidecar too, such as `NODE_OPTIONS`. */
  env: NodeJS.ProcessEnv;
  network?: NetworkRules;
  /** Whether a listener will hand over sockets. */
  relays: boolean;
  keeping?: Keeping;
}
