import { nanoid } from 'nanoid';
import * as z from 'zod';
import { type Backend, PROBE_TIMEOUT_MS } from '../../actors/agents/probes.ts';
import type { AgentResult } from '../../actors/ports/agents.ts';
import type { AgentWorker } from '../../actors/ports/worker.ts';

const PROMPT =
  'This is a check of your output format. Read and change nothing. Give the verdict "ready" and no findings.';
/** As many as a reviewer gets. */
const ASKS = 2;

const answerSchema = z.object({ verdict: z.enum(['ready']), findings: z.array(z.string()) });

export const fitsSchema = (result: AgentResult): boolean =>
  result.status === 'answered' && answerSchema.safeParse(result.structured).success;

/** The smallest of reviews. Unlike a probe, it has its role's tools, and reaches only what the probe found. */
export async function askForStructure(
  worker: AgentWorker,
  { role, program, model, effort }: Backend,
  signal: AbortSignal,
): Promise<AgentResult> {
  const question = { prompt: PROMPT, schema: z.toJSONSchema(answerSchema), timeoutMs: PROBE_TIMEOUT_MS };
  for (let asked = 1; ; asked++) {
    const order = { role, program, model, effort, ...question, env: {}, layout: null, key: `answers/${nanoid()}/call` };
    const result = await (await worker.runAgent(order, signal)).wait(signal);
    if (result.status !== 'answered' || fitsSchema(result) || asked === ASKS) return result;
  }
}
