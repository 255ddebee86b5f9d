import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from '../../actors/host/run.ts';
import { FLEET_FOLDER } from '../../actors/optimizer/run-folder.ts';
import { digest } from '../../actors/records/hash.ts';
import type { Choices } from '../../machines/commander/choices.ts';
import { systemClock } from '../clock/system-clock.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { runUserCommand } from '../processes/user-command.ts';
import { ownerLockPath } from '../store/disk-store.ts';
import { lockOwner } from '../store/lock.ts';
import { readSavedState } from '../store/snapshot-file.ts';
import type { PortOptions } from './ports.ts';

const KEPT_OUTPUT = 16_000;
/** These refusals are about another run's campaign, whose command is not this one's to run. */
const FOREIGN = ['OWNED', 'DIFFERENT_PLAN'];

export interface OnEndOptions {
  /** A shell command to run at each ending, with the last event on its standard input. It is remembered; `''` forgets it. */
  onEnd?: string;
  /** Told how that command went, before `result` settles. */
  afterOnEnd?(outcome: OnEndOutcome): void;
  /** The run only remembers the command, and you call `runOnEnd` when you are ready. */
  defersOnEnd?: boolean;
}

export interface OnEndOutcome {
  /** The end of what it printed. */
  output: string;
  /** Such as `exited with 1.` */
  failure: string | null;
}

export type OnEndChoice = Pick<Choices, 'onEnd' | 'onEndFolder'>;

/** What is read of `campaign.ended`. The command gets all of it. */
export interface Ending {
  status: string;
  state: string | null;
  code?: string;
}

/** What a coding campaign or a numeric one stores. */
interface Extras {
  settings?: { choices: OnEndChoice };
  choices?: OnEndChoice;
  spend?: { calls: number };
}

export const onEndGiven = ({ onEnd }: OnEndOptions): OnEndChoice =>
  onEnd === undefined ? {} : { onEnd, onEndFolder: process.cwd() };

/** Runs `onEnd`, or else the command that the ended campaign remembers. Null if there is none. It never rejects. */
export async function runOnEnd(
  event: Ending,
  options: Pick<OnEndOptions, 'onEnd'> & PortOptions & { signal?: AbortSignal; onOutput?(text: string): void } = {},
): Promise<OnEndOutcome | null> {
  const { env = process.env, ports, signal, onOutput } = options;
  const { state, status, code = '' } = event;
  const folders = state === null ? [] : [state, join(state, FLEET_FOLDER)];
  const extras = FOREIGN.includes(code) ? undefined : extrasIn(folders);
  const { onEnd, onEndFolder = '' } = { ...(extras?.settings ?? extras)?.choices, ...onEndGiven(options) };
  if (!onEnd) return null;
  // A command that resumes is run again by that resume, which has to stop once nothing moves.
  const mark = digest([onEnd, state, status, extras?.spend?.calls]);
  if (env.CAMPAIGN_ON_END === mark) return null;

  let output = '';
  const failure = await runUserCommand({
    command: onEnd,
    cwd: existsSync(onEndFolder) ? onEndFolder : '.',
    env: { ...env, CAMPAIGN_ON_END: mark, CAMPAIGN_STATE: state ?? '', CAMPAIGN_STATUS: status },
    input: `${JSON.stringify(event)}\n`,
    clock: ports?.clock ?? systemClock,
    signal,
    // It has resumed the campaign.
    isAtWork: () => code !== 'OWNED' && folders.some((folder) => orUndefined(() => lockOwner(ownerLockPath(folder)))),
    onOutput(text) {
      output = (output + text).slice(-KEPT_OUTPUT);
      onOutput?.(text);
    },
  }).catch(({ message }: Error) => `could not start (${message}).`);
  return { output, failure };
}

/**
 * The same run, whose result waits for the command. By then the run has given up its lock. `loaded` is for an
 * embedder's own store, which only the run can read.
 */
export function withOnEnd<Handle extends Run<object, unknown>>(
  run: Handle,
  options: OnEndOptions & PortOptions,
  loaded: () => OnEndChoice | undefined,
): Handle {
  const { env, ports, afterOnEnd, defersOnEnd } = options;
  if (defersOnEnd) return run;
  const result = run.result.finally(async () => {
    let last: object | undefined;
    for await (const event of run.events) last = event;
    const { onEnd = ports?.store && loaded()?.onEnd } = options;
    const outcome = await runOnEnd(last as Ending, { onEnd, env, ports });
    if (outcome) afterOnEnd?.(outcome);
  });
  // A caller that only reads events must not be killed by an unhandled rejection.
  result.catch(() => {});
  const ending = (method: 'pause' | 'stop' | 'detach') => () => {
    void run[method]();
    return result;
  };
  return { ...run, result, pause: ending('pause'), stop: ending('stop'), detach: ending('detach') };
}

const extrasIn = (folders: string[]): Extras | undefined =>
  folders.map((folder) => orUndefined(() => readSavedState(folder))?.extras as Extras | undefined).find(Boolean);
