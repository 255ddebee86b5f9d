import type { LongJob } from '../../../index.ts';
import { countdown, inline, placeName } from './words.ts';

const OCCASIONS = new Map([
  ['base', ' at the base'],
  ['checkpoint', ' for the checkpoint'],
]);

/** One line, with how long it has run ahead of the command, which a narrow window cuts off. */
export function longJobText({ kind, subject, step, place, since }: LongJob, now: number): string {
  const [name, where] = [inline(subject, 120), OCCASIONS.get(step) ?? ''];
  const judge = `the ${place?.lineage === undefined ? 'CMDR' : 'SL'}'s ${step === 'plan' ? 'planning' : step} call`;
  const [what, detail] = {
    workspace: ['the preparation of workspaces', ''],
    setup: ['setup', name],
    gate: [`the gate${where}`, name],
    fitness: [`the fitness${where}`, name],
    guard: ['the guard', name],
    metric: ['the metric', name],
    script: ["a unit's script", ''],
    probe: ['a probe of the backend', name],
    judge: [judge, name],
  }[kind];
  const elapsed = countdown(Math.floor((now - since) / 1000) * 1000);
  const text = `${what} is running (${elapsed})${detail ? `: ${detail}` : ''}`;
  return place ? `${placeName(place)}: ${text}` : `${text.charAt(0).toUpperCase()}${text.slice(1)}`;
}
