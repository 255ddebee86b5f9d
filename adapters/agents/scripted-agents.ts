import { join, resolve } from 'node:path';
import { abortable } from '../../actors/host/deferred.ts';
import type { AgentCall, AgentOutcome, AgentResult, Agents, RunningAgent } from '../../actors/ports/agents.ts';
import type { Clock } from '../../actors/ports/clock.ts';
import { systemClock } from '../clock/system-clock.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { smallestAnswer } from './smallest-answer.ts';

/** One call, as a script sees it. A probe of the backend has neither `round` nor `question`. */
export interface ScriptedTurn extends Pick<AgentCall, 'role' | 'program' | 'model' | 'effort' | 'schema' | 'cwd'> {
  prompt: string;
  /** For a unit: the kind of its round, its number, and its paths. */
  round?: string;
  unit?: string;
  candidatePath?: string;
  warningPath?: string;
  /** For an SL or the CMDR: what it is asked. */
  question?: string;
  phase?: string;
  lineage?: string;
  generation?: number;
  /** Aborts when the call is culled or the run stops. */
  signal: AbortSignal;
}

/** Returning nothing gives the smallest valid answer, which means "carry on". */
export interface ScriptedReply {
  /** Written relative to `cwd`. Null deletes. */
  files?: Record<string, string | Uint8Array | null>;
  /** Laid over the smallest valid answer. */
  answer?: Record<string, unknown>;
  text?: string;
  tokens?: number;
  /** A usage limit or a failure instead of an answer. */
  outcome?: AgentOutcome;
}

export type Script = (turn: ScriptedTurn) => ScriptedReply | undefined | Promise<ScriptedReply | undefined>;

/** Models for tests: a function in this process. As with real ones, a finished call is never made again. */
export function createScriptedAgents(script: Script, clock: Clock = systemClock): Agents {
  const underWay = new Map<string, AbortController>();
  const resultPath = (folder: string): string => join(folder, 'scripted.json');

  async function answer(call: AgentCall, startedAt: number, signal: AbortSignal): Promise<AgentResult> {
    const {
      files = {},
      answer: given,
      text = 'OK',
      tokens = 1000,
      outcome,
    } = (await abortable(Promise.resolve(script(turnOf(call, signal))), signal)) ?? {};
    for (const [path, content] of Object.entries(files)) {
      if (content === null) diskFiles.remove(resolve(call.cwd, path));
      else diskFiles.write(resolve(call.cwd, path), content);
    }
    const structured = call.schema && { ...(smallestAnswer(call.schema) as object), ...given };
    const result: AgentResult = {
      ...(outcome ?? { status: 'answered', text, structured }),
      finishedAt: clock.now(),
      tokens,
      contextTokens: tokens,
    };
    diskFiles.write(resultPath(call.folder), JSON.stringify({ startedAt, result }));
    return result;
  }

  return {
    async adopt({ folder }): Promise<RunningAgent | undefined> {
      const stored: { startedAt: number; result: AgentResult } | null = JSON.parse(
        diskFiles.read(resultPath(folder)) ?? 'null',
      );
      return stored ? { startedAt: stored.startedAt, hasFinished: true, wait: async () => stored.result } : undefined;
    },
    async start(call) {
      const [startedAt, ended] = [clock.now(), new AbortController()];
      underWay.set(call.folder, ended);
      const result = answer(call, startedAt, ended.signal).finally(() => underWay.delete(call.folder));
      // A call that is ended before anyone waits for it must not be an unhandled rejection.
      result.catch(() => {});
      return {
        startedAt,
        // A function cannot outlive its run, so it ends when nobody waits for it.
        wait: (signal) => abortable(result, signal).finally(() => ended.abort()),
      };
    },
    end: async (folder) => underWay.get(folder)?.abort(),
  };
}

function turnOf(call: AgentCall, signal: AbortSignal): ScriptedTurn {
  const { role, program, model, effort, schema, cwd, promptPath, env } = call;
  return {
    role,
    program,
    model,
    effort,
    schema,
    cwd,
    signal,
    prompt: diskFiles.read(promptPath) ?? '',
    round: env.CAMPAIGN_ROUND,
    unit: env.CAMPAIGN_UNIT,
    candidatePath: env.CAMPAIGN_CANDIDATE_PATH,
    warningPath: env.CAMPAIGN_WARNING_PATH,
    question: env.CAMPAIGN_QUESTION,
    phase: env.CAMPAIGN_PHASE,
    lineage: env.CAMPAIGN_LINEAGE,
    generation: env.CAMPAIGN_GENERATION === undefined ? undefined : Number(env.CAMPAIGN_GENERATION),
  };
}
