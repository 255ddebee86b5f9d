import type { AnyStateMachine } from 'xstate';
import { arbiterMachine } from '../../machines/arbiter/machine.ts';
import { commanderMachine } from '../../machines/commander/machine.ts';
import { CampaignError } from '../../machines/errors.ts';
import { optimizerMachine } from '../../machines/optimizer/machine.ts';
import { roundMachine } from '../../machines/round/machine.ts';
import { armMachine } from '../../machines/succession/arm-machine.ts';
import { successionMachine } from '../../machines/succession/machine.ts';
import { supervisorMachine } from '../../machines/supervisor/machine.ts';
import { STEPS } from '../../machines/supervisor/steps.ts';
import { chartOf } from './chart.ts';
import { mermaidOf } from './mermaid.ts';
import { svgOf } from './svg.ts';

export type DiagramFormat = 'mermaid' | 'svg';

export interface Diagram {
  machine: string;
  /** `<machine>.mmd` or `<machine>.svg`. */
  file: string;
  text: string;
}

const FORMATS = { mermaid: { extension: 'mmd', draw: mermaidOf }, svg: { extension: 'svg', draw: svgOf } };

/** One state diagram for each machine, drawn from the machine itself. */
export async function drawDiagrams(format: DiagramFormat): Promise<Diagram[]> {
  if (!Object.hasOwn(FORMATS, format))
    throw new CampaignError('BAD_INPUT', `The format must be "mermaid" or "svg", not ${JSON.stringify(format)}.`);
  const { extension, draw } = FORMATS[format];
  const machines: AnyStateMachine[] = [
    commanderMachine,
    supervisorMachine,
    roundMachine,
    arbiterMachine,
    successionMachine,
    armMachine,
    optimizerMachine,
  ];
  return Promise.all(
    machines.map(async (machine) => ({
      machine: machine.id,
      file: `${machine.id}.${extension}`,
      text: await draw(chartOf(machine, machine === supervisorMachine ? STEPS : [])),
    })),
  );
}
