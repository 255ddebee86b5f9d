import type { Confinement, Purpose } from '../../actors/ports/jobs.ts';
import type { WatchChore } from '../../actors/ports/worker.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import type { Provided } from './site.ts';

/** What the two operations of the local worker share. Keys are paths in `state`. */
export interface Workplace {
  state: string;
  workspaces: Workspaces;
  /** What jobs would inherit, when they run in this package's own sandbox. */
  sandboxedEnv: NodeJS.ProcessEnv | undefined;
  setupCommand?: string;
  watch: WatchChore;
  /** The confinement of a job that needs these paths too. */
  confine(purpose: Purpose, writable: string[], readable: string[], provided?: Provided): Confinement | undefined;
}
