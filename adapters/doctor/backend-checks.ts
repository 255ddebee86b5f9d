import { limitIn } from '../../actors/agents/limits.ts';
import type { Backend, Probe } from '../../actors/agents/probes.ts';
import type { AgentResult } from '../../actors/ports/agents.ts';
import { locateProgram, type ProgramName } from '../agents/programs.ts';
import { broken, type Checkup, healthy, warning } from './checkup.ts';

interface BackendCheck extends Backend {
  program: ProgramName;
  probe: Probe;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

const INSTALL: Record<ProgramName, string> = {
  claude: 'Install it (npm install -g @anthropic-ai/claude-code)',
  codex: 'Install it (npm install -g @openai/codex)',
  claudex: 'Use --units codex, put on PATH a claudex that takes the flags of "claude -p" and reaches the GPT models',
};

/** One call that asks for the word OK, made just as a campaign would make it. */
export async function checkBackend({ role, model, program, probe, env, signal }: BackendCheck): Promise<Checkup> {
  const name = role === 'unit' ? 'units' : 'judges';
  const { name: given, variable, path } = locateProgram(program, env, process.cwd());
  if (!path)
    return broken(name, `cannot run "${given}"`, `${INSTALL[program]}, or set ${variable} to an executable file.`);
  const result: AgentResult = await probe({ role, model }, 0, signal);
  if (result.status === 'answered') return healthy(name, `${model} answers through ${path}`);
  const { trouble, message } = limitIn(result) ?? {};
  if (trouble === 'unpaid') return broken(name, `the credit for ${model} is spent: ${message}`, 'Add credit.');
  if (trouble)
    return warning(name, `${model} is overloaded: ${message}`, 'A campaign waits by itself until it answers.');
  if (result.status === 'limited') {
    const reset = result.resetsAt === null ? '' : `, at ${new Date(result.resetsAt).toISOString()}`;
    const fix = `A campaign waits by itself until the limit is reset${reset}.`;
    return warning(name, `${model} is at its usage limit: ${result.message}`, fix);
  }
  const cause = result.status === 'failed' ? result.message : 'no answer in time';
  const byHand = program === 'codex' ? `exec --model ${model} -` : `-p --model ${model}`;
  const fix = `Check its login and network: echo 'reply OK' | ${given} ${byHand}\nIf that answers, try "campaign doctor --no-sandbox" to tell whether the sandbox is in the way.\nIf it is, give the program what it reads or reaches with --pass-env NAME, --sandbox-readable PATH or --reach HOST:PORT.`;
  return broken(name, `${model} does not answer through ${path}: ${cause}`, fix);
}
