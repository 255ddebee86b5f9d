import type { EffectScope } from '../host/effects.ts';
import type { Clock } from '../ports/clock.ts';
import type { Repository } from '../ports/repository.ts';
import type { ProvingTools } from '../proving/tools.ts';
import type { Settings } from '../records/settings.ts';
import type { Meter } from './meter.ts';

/** What the commander has beyond a supervisor. */
export interface CommanderTools extends ProvingTools {
  settings: Settings;
  repository: Repository;
  meter: Meter;
  clock: Clock;
  /** Proves that the units' backend answers. */
  withholdsCredentials: boolean;
  confirmUnits(scope: EffectScope): Promise<void>;
}
