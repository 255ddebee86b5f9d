import { CampaignError } from '../../machines/errors.ts';
import type { RoundEvent } from '../../machines/round/events.ts';
import { isStandard, type Models } from '../../machines/round/roster.ts';
import { describeFleet, seatedFleet, seatingOf, seatList } from '../../machines/round/seating.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { EvidenceFolder } from '../records/evidence.ts';

const FILE = STATE_FOLDER.seatedModels.name;

/** Says so, if the fleet is not the standard one. Its evidence is itself a models file, which no run reads back. */
export function declareFleet(models: Models, evidence: EvidenceFolder, announce: (event: RoundEvent) => void): void {
  const fleet = seatedFleet(models);
  if (!fleet) {
    evidence.remove(FILE);
    return;
  }
  const groups = Object.entries(seatingOf(models)).map(([group, seat]) => `${group}: ${JSON.stringify(seat)}\n`);
  evidence.update(FILE, `# ${describeFleet(fleet).replace(/\s+/g, ' ')}\n${groups.join('')}`);
  announce({ type: 'fleet.seated', fleet });
}

/** What the evidence says of its fleet, unless that is the standard one. */
export const declaredFleet = (evidence: EvidenceFolder): string | undefined =>
  /^# (.*)/.exec(evidence.read(FILE) ?? '')?.[1];

/** The refusal of other models, once the stored ones have been paid. */
export function frozenModelsError(state: string, models: Models, otherwise: string): CampaignError {
  const fleet = seatedFleet(models);
  return new CampaignError(
    'DIFFERENT_PLAN',
    `${state} holds a campaign that has begun with other models: ${fleet ? seatList(fleet) : 'the standard fleet'}.\nIt keeps them. Leave out --models to go on, or ${otherwise}.`,
  );
}

/** `--units` and `--commander` choose within the standard fleet. */
export function refuseStandardOptions(models: Models, given: { units?: string; commander?: string }): void {
  const option = (['units', 'commander'] as const).find((name) => given[name] !== undefined);
  if (!option || isStandard(models)) return;
  const key = option === 'units' ? 'the "program" of "lead" and "breadth"' : 'the "model" of "judges"';
  throw new CampaignError(
    'BAD_INPUT',
    `--${option} goes with the standard fleet, and not with one that --models has seated. Leave it out: in a models file, it is ${key}.`,
  );
}
