import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { Halt } from '../../actors/host/host.ts';
import { type Run, type RunOptions, startRun } from '../../actors/host/run.ts';
import type { Clock } from '../../actors/ports/clock.ts';
import type { Files } from '../../actors/ports/files.ts';
import type { SavedState, Store } from '../../actors/ports/store.ts';
import { type ArmProgress, type ArmReport, type ArmTurn, createArmActor } from '../../actors/succession/arm-actor.ts';
import { frontierPath, readFrontier } from '../../actors/succession/frontier-files.ts';
import { type Arms, recheckFrontier } from '../../actors/succession/succession-actor.ts';
import { CampaignError, type ErrorCode } from '../../machines/errors.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { ArmContext, armMachine } from '../../machines/succession/arm-machine.ts';
import { emptyFrontier, type Frontier } from '../../machines/succession/frontier.ts';
import { systemClock } from '../clock/system-clock.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { diskStore } from '../store/disk-store.ts';

export interface ArmOptions extends RunOptions {
  /** The arm's name: any text. */
  arm: string;
  objective: string;
  /** This arm's own folder. Starting again on it resumes. */
  state: string;
  /** Works on the question for one window. It should end soon after its signal aborts. */
  run(turn: ArmTurn): ArmReport | Promise<ArmReport>;
  /** Whether the reference leads to something real. */
  resolve(reference: string): boolean | Promise<boolean>;
  /** How many generations the arm may have, generation 0 included. 10 by default. */
  generations?: number;
  /** Lifts a pause that the stop-guard has already made. */
  unpause?: boolean;
  ports?: { clock?: Clock; store?: Store; files?: Files };
}

export interface ArmResult {
  /** `paused` is the stop-guard. `interrupted` follows `pause`, `stop`, `detach` or the signal. */
  status: 'closed' | 'deferred' | 'paused' | 'exhausted' | 'interrupted';
  reason: string;
  frontier: Frontier;
}

export type ArmEvent =
  ArmProgress | { type: 'arm.ended'; status: ArmResult['status'] | 'failed'; message: string; code?: ErrorCode };

const callback = z.custom((value) => typeof value === 'function', 'Invalid input: expected a function');

const settingsSchema = z.object({
  arm: z.string().min(1),
  objective: z.string().min(1),
  state: z.string().min(1),
  run: callback,
  resolve: callback,
  generations: z.int().min(1).default(10),
  unpause: z.boolean().default(false),
});

// An arm starts no jobs, so the host has none to end.
const noJobs = { async endAll() {} };

/** Runs a question generation after generation, each from the best state so far, until it closes or stops moving. */
export function startArm(options: ArmOptions): Run<ArmEvent, ArmResult> {
  const { clock = systemClock, store = diskStore, files = diskFiles } = options.ports ?? {};
  const { send: _, ...run } = startRun<typeof armMachine, ArmEvent, ArmResult>({
    signal: options.signal,
    inspect: options.inspect,
    ports: { clock, store, jobs: noJobs },
    async prepare({ effects, own }) {
      const { arm, objective, state, generations, unpause } = checkSettings(options);
      const saved = own(resolve(state)).load();
      const arms: Arms = {
        files,
        folder: join(resolve(state), STATE_FOLDER.arms.name),
        resolve: async (_arm, reference) => options.resolve(reference),
      };
      assertResumable(options, saved, arms);
      await recheckFrontier(arms, arm);
      return {
        machine: createArmActor({ ...arms, effects, arm, objective, run: (turn) => options.run(turn) }),
        snapshot: saved?.snapshot,
        input: { arm, objective, generations },
        events: saved ? [{ type: 'resume', objective, generations, unpause }] : [],
        isWaiting: (snapshot) => snapshot.hasTag('waiting'),
        conclude: (halt, { context }) => ({
          ...endingOf(halt, context),
          frontier: readFrontier(files, arms.folder, arm) ?? emptyFrontier(arm, objective),
        }),
      };
    },
    lastEvent: (ending) =>
      'result' in ending
        ? { type: 'arm.ended', status: ending.result.status, message: ending.result.reason }
        : { type: 'arm.ended', status: 'failed', message: ending.error.message, code: ending.error.code },
  });
  return run;
}

function checkSettings(options: ArmOptions): z.output<typeof settingsSchema> {
  const settings = settingsSchema.safeParse(options);
  if (settings.success) return settings.data;
  throw new CampaignError('BAD_INPUT', `The options of startArm are not valid.\n${z.prettifyError(settings.error)}`);
}

function assertResumable({ arm, objective, state }: ArmOptions, saved: SavedState | undefined, arms: Arms): void {
  const { status, context } = (saved?.snapshot ?? {}) as { status?: string; context?: Partial<ArmContext> };
  const different = (holder: string): CampaignError =>
    new CampaignError('DIFFERENT_PLAN', `${state} holds ${holder}. Use another state folder.`);
  if (saved && context?.arm !== arm) throw different(`something other than the arm ${JSON.stringify(arm)}`);
  if (status === 'done' && context?.objective !== objective) throw different('an arm that closed another objective');

  // With either half missing, paid runs would be repeated and the stop-guard forgotten.
  const path = frontierPath(arms.folder, arm);
  const frontier = readFrontier(arms.files, arms.folder, arm);
  if (frontier && !saved)
    throw new CampaignError('BAD_STATE', `${path} has no snapshot beside it. Restore it, or use another state folder.`);
  if (!frontier && context?.outcome)
    throw new CampaignError('BAD_STATE', `${path} is missing. Restore it, or use another state folder.`);
}

function endingOf(halt: Halt, { outcome }: ArmContext): Omit<ArmResult, 'frontier'> {
  return halt !== 'settled' || !outcome || outcome.decision === 'minted' || outcome.decision === 'retired'
    ? { status: 'interrupted', reason: 'The arm was interrupted. Start it again to go on.' }
    : { status: outcome.decision, reason: outcome.reason };
}
