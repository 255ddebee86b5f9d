import type { SeatProgram } from './programs.ts';
import { isStandard, type Models, type Occupant } from './roster.ts';

/** What a user seats models in. The advisors follow the lead seats, and `judges` are every SL and the CMDR. */
export const SEAT_GROUPS = ['lead', 'breadth', 'judges'] as const;
export type SeatGroup = (typeof SEAT_GROUPS)[number];

export type Seating = Record<SeatGroup, Occupant>;

export const modelsOf = ({ lead, breadth, judges }: Seating): Models => ({
  lead,
  breadth,
  advisor: lead,
  supervisor: judges,
});

export const seatingOf = ({ lead, breadth, supervisor }: Models): Seating => ({ lead, breadth, judges: supervisor });

/** Each needs one program, and that program's own login. */
export const PRESETS = {
  claude: modelsOf({
    lead: { program: 'claude', model: 'opus', effort: 'high' },
    breadth: { program: 'claude', model: 'sonnet', effort: 'high' },
    judges: { program: 'claude', model: 'opus' },
  }),
  codex: modelsOf({
    lead: { program: 'codex', model: 'gpt-5.6-sol', effort: 'high' },
    breadth: { program: 'codex', model: 'gpt-5.6-luna', effort: 'xhigh' },
    judges: { program: 'codex', model: 'gpt-5.6-sol', effort: 'high' },
  }),
};

export type Preset = keyof typeof PRESETS;

/** A later release may change the standard models, and a run that has them keeps its own. */
export const isSameFleet = (a: Models, b: Models): boolean =>
  isStandard(a) ? isStandard(b) : spelled(a) === spelled(b);

const spelled = (models: Models): string =>
  JSON.stringify(seatingOf(models), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
  );

/** A command's program and its script. Its other words may hold a key, and reports are read by others. */
export function programName(program: SeatProgram): string {
  if (typeof program === 'string') return program;
  const [first = '', second = ''] = program.command;
  return [first, ...(second.startsWith('/') ? [second] : [])].map((word) => word.split('/').at(-1)).join(' ');
}

export interface ShownSeat {
  program: string;
  model: string;
  effort?: string;
}

/** Models that the user has seated, as events and reports tell of them. */
export interface SeatedFleet extends Record<SeatGroup, ShownSeat> {
  standard: false;
  preset?: Preset;
}

/** Null for the standard one. */
export function seatedFleet(models: Models): SeatedFleet | null {
  if (isStandard(models)) return null;
  const shown = ({ program = 'claude', model, effort }: Occupant): ShownSeat => ({
    program: programName(program),
    model,
    ...(effort && { effort }),
  });
  const preset = (Object.keys(PRESETS) as Preset[]).find((name) => isSameFleet(PRESETS[name], models));
  const [lead, breadth, judges] = [shown(models.lead), shown(models.breadth), shown(models.supervisor)];
  return { standard: false, ...(preset && { preset }), lead, breadth, judges };
}

/** As in `lead opus/high, breadth sonnet/high, judges opus, all through claude`. */
export function seatList(fleet: SeatedFleet): string {
  const hasOneProgram = SEAT_GROUPS.every((group) => fleet[group].program === fleet.lead.program);
  const seats = SEAT_GROUPS.map((group) => {
    const { program, model, effort } = fleet[group];
    return `${group} ${model}${effort ? `/${effort}` : ''}${hasOneProgram ? '' : ` through ${program}`}`;
  });
  return [...seats, ...(hasOneProgram ? [`all through ${fleet.lead.program}`] : [])].join(', ');
}

export const describeFleet = (fleet: SeatedFleet): string => `Not the standard fleet: ${seatList(fleet)}`;

/** A model, with its program where the user has seated one, since two programs may serve one name. */
export const backendName = ({ model, program }: { model: string; program?: string }): string =>
  program === undefined ? model : `${model} through ${program}`;
