import type { AgentResult, RunningAgent } from '../ports/agents.ts';
import type { Files } from '../ports/files.ts';
import type { AgentReturn } from '../ports/worker.ts';

const STDERR_BYTES = 1_000_000;

/** An agent as a worker hands it over: with its error output in place of that file, and what `finish` adds. */
export const withReturn = (
  files: Pick<Files, 'tail'>,
  running: RunningAgent,
  finish = async (_: AgentResult): Promise<object> => ({}),
): RunningAgent<AgentReturn> => ({
  startedAt: running.startedAt,
  hasFinished: running.hasFinished,
  async wait(signal) {
    const { stderrPath, ...result } = await running.wait(signal);
    return { ...result, stderr: stderrPath ? files.tail(stderrPath, STDERR_BYTES) : '', ...(await finish(result)) };
  },
});
