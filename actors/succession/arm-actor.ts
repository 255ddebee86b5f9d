import * as z from 'zod';
import { CampaignError } from '../../machines/errors.ts';
import { type ArmSettled, armMachine, type Dispatch } from '../../machines/succession/arm-machine.ts';
import { emptyFrontier, type Frontier, type SettledRun } from '../../machines/succession/frontier.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import { readFrontier } from './frontier-files.ts';
import { type Arms, createSuccessionActor } from './succession-actor.ts';

/** What one run of an arm starts from. */
export interface ArmTurn {
  /** The same when a restart repeats the run, so that it can adopt its own work. */
  id: string;
  generation: number;
  /** The reference to branch from. Null in generation 0, or if it has stopped resolving. */
  state: string | null;
  frontier: Frontier;
  signal: AbortSignal;
}

const claims = z.array(z.strictObject({ text: z.string().min(1), reference: z.string() })).default([]);

const reportSchema = z.strictObject({
  closed: z.boolean().default(false),
  state: z.string().nullable().default(null),
  standing: z
    .strictObject({
      step: z.number().default(0),
      passed: z.number().default(0),
      metric: z.number().nullable().default(null),
    })
    .nullable()
    .default(null),
  banked: claims,
  ruledOut: claims,
});

/** Where one run of an arm stopped. */
export type ArmReport = z.input<typeof reportSchema>;

export type ArmProgress =
  { type: 'arm.dispatched'; arm: string; run: string; generation: number; state: string | null } | ArmSettled;

interface ArmActorOptions extends Arms {
  effects: Pick<Effects<ArmProgress>, 'task' | 'announce'>;
  arm: string;
  objective: string;
  run(turn: ArmTurn): ArmReport | Promise<ArmReport>;
}

export function createArmActor(options: ArmActorOptions): typeof armMachine {
  const { effects } = options;
  return armMachine.provide({
    actors: {
      runGeneration: effects.task((next: Dispatch, scope) => runGeneration(options, next, scope)),
      succession: createSuccessionActor(options),
    },
  });
}

async function runGeneration(options: ArmActorOptions, next: Dispatch, scope: EffectScope): Promise<SettledRun> {
  const { arm, objective } = options;
  const { id, generation, successor } = next;
  const state = successor && (await options.resolve(arm, successor.state)) ? successor.state : null;
  const frontier = {
    ...(readFrontier(options.files, options.folder, arm) ?? emptyFrontier(arm, objective)),
    objective,
  };
  await scope.mayLaunch();
  options.effects.announce({ type: 'arm.dispatched', arm, run: id, generation, state });
  const report = reportSchema.safeParse(await options.run({ id, generation, state, frontier, signal: scope.signal }));
  if (report.success) return { id, generation, ...report.data };
  throw new CampaignError(
    'BAD_INPUT',
    `The run function of ${JSON.stringify(arm)} returned no valid report for ${id}. Mend it, then start the arm again.\n${z.prettifyError(report.error)}`,
  );
}
