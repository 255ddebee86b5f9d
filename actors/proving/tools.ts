import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import type { EvidenceFolder, PatchVault } from '../records/evidence.ts';
import type { Records } from '../records/records.ts';
import type { Steering } from '../steering/steering.ts';
import type { Checker } from './checker.ts';
import type { Judge } from './judge.ts';
import type { OutcomeLog } from './outcome-log.ts';

export type Announce = (event: CampaignEvent) => void;

/** What a supervisor and the commander both prove a champion with. Each function picks what it uses. */
export interface ProvingTools {
  evidence: EvidenceFolder;
  vault: PatchVault;
  records: Records;
  checker: Checker;
  outcomes: OutcomeLog;
  judge: Judge;
  steering: Steering;
  announce: Announce;
}

/** Makes effects of functions that take these tools first. Each says when it ended, which an SL's limit goes by. */
export const timedTasks =
  <Tools>({ task, clock }: Pick<Effects<never>, 'task' | 'clock'>, tools: Tools) =>
  <Input, Output>(work: (tools: Tools, input: Input, scope: EffectScope) => Promise<Output>) =>
    task(async (input: Input, scope) => ({ ...(await work(tools, input, scope)), at: clock.now() }));
