import { CampaignError } from '../../machines/errors.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { ROSTERS } from '../../machines/round/roster.ts';
import type { FoundAgent } from './agent-index.ts';

const JUDGES = new Map(Object.entries({ sl: 'sl', supervisor: 'sl', cmdr: 'cmdr', commander: 'cmdr' }));
/** Steps that may be yet to come. */
const STEPS = ['plan', 'final', 'recon', 'harness', 'generate', 'judge', 'integrate', 'repair', 'refute', 'advise'];

const HOW_TO_CHOOSE =
  'Name a unit (3), "sl" or "cmdr", with any of its phase, lineage and round before it, as in "fast/generate/3".';

export interface UnitChoice {
  /** `01` to `10`, `sl` or `cmdr`. */
  unit?: string;
  /** What its place has to have. */
  words: string[];
}

const folded = (text: string): string => text.normalize().toLowerCase();

/** Reads what a user typed, such as `3`, `fast/03` or `parse/repair/sl`. */
export function parseUnitChoice(text = ''): UnitChoice {
  const words = folded(text)
    .split(/[\s/]+/)
    .filter((word) => word !== '' && !/^units?$/.test(word));
  const last = words.at(-1) ?? '';
  if (!/^\d+$/.test(last)) return JUDGES.has(last) ? { unit: JUDGES.get(last), words: words.slice(0, -1) } : { words };
  const unit = ROSTERS.fleet.find((seat) => Number(seat.unit) === Number(last))?.unit;
  if (!unit) throw new CampaignError('BAD_INPUT', `There is no unit ${last}: they are 1 to 10. ${HOW_TO_CHOOSE}`);
  return { unit, words: words.slice(0, -1) };
}

/** Whether it says who, as `3` and `fast/sl` do, and not only where. */
export const namesAgent = (text?: string): boolean => parseUnitChoice(text).unit !== undefined;

const wordsOf = ({ key, step }: FoundAgent): string[] => folded(`${key}/${step}`).split('/');

export const isChosen = ({ unit, words }: UnitChoice, agent: FoundAgent): boolean =>
  (unit ?? agent.unit) === agent.unit && words.every((word) => wordsOf(agent).includes(word));

/** A slip of the hand must not be waited for. Before there is a plan, any word may yet be right. */
export function requireKnownWords(
  { words }: UnitChoice,
  { phases, status }: CampaignOverview,
  agents: FoundAgent[],
): void {
  if (words.length === 0 || (phases.length === 0 && status === 'running')) return;
  const [ids, lineages] = [phases.map(({ id }) => id), [...new Set(phases.flatMap((phase) => phase.lineages))]];
  const known = new Set([...[...ids, ...lineages].map(folded), ...STEPS, ...agents.flatMap(wordsOf)]);
  const unknown = words.find((word) => !known.has(word) && !/^g\d+$/.test(word));
  if (unknown === undefined) return;
  const listed = phases.length > 0 ? ` Its phases: ${ids.join(', ')}. Its lineages: ${lineages.join(', ')}.` : '';
  throw new CampaignError(
    'BAD_INPUT',
    `This campaign has no phase, lineage or round ${JSON.stringify(unknown.slice(0, 80))}.${listed}\n${HOW_TO_CHOOSE}`,
  );
}

/** A choice that means this agent and no later one. */
export function exactName({ key, unit }: FoundAgent): string {
  const parts = key.replace(/\/units\/\d\d$/, '').split('/');
  const place = parts[0] === 'phases' ? [parts[1], ...parts.slice(3)] : parts[0] === 'planning' ? ['plan'] : parts;
  return [...place, unit].join('/');
}
