import { limitIn } from '../../actors/agents/limits.ts';
import type { Backend, Probe } from '../../actors/agents/probes.ts';
import type { AgentResult } from '../../actors/ports/agents.ts';
import type { AgentWorker } from '../../actors/ports/worker.ts';
import type { SeatProgram } from '../../machines/round/programs.ts';
import { locateProgram, type ProgramName } from '../agents/programs.ts';
import { findProgram } from '../processes/find-program.ts';
import { broken, type Checkup, healthy, unchecked } from './checkup.ts';
import { askForStructure, fitsSchema } from './structured-answer.ts';

export interface BackendTools {
  worker: AgentWorker;
  probe: Probe;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

const LONGEST_QUOTE = 200;

const INSTALL: Record<ProgramName, string> = {
  claude: 'Install it (npm install -g @anthropic-ai/claude-code)',
  codex: 'Install it (npm install -g @openai/codex)',
  claudex: 'Use --units codex, put on PATH a claudex that takes the flags of "claude -p" and reaches the GPT models',
};
const ONE_LOGIN = 'With only one login, use --models claude or --models codex.';
const SANDBOX_ADVICE =
  'try "campaign doctor --no-sandbox" to tell whether the sandbox is in the way.\nIf it is, give the program what it reads or reaches with --pass-env NAME, --sandbox-readable PATH or --reach HOST:PORT.';

/** A call that asks for the word OK, then one that asks for JSON, both made just as a campaign would make them. */
export async function checkBackend(backend: Backend, program: SeatProgram, tools: BackendTools): Promise<Checkup> {
  const { worker, probe, env, signal } = tools;
  const { role, model } = backend;
  const name = role === 'unit' ? 'units' : 'judges';
  const { given, path, install, byHand } = lookUp(program, model, env);
  if (!path) return broken(name, `cannot run "${given}"`, backend.program ? install : `${install}\n${ONE_LOGIN}`);

  const probed = await probe(backend, 0, signal);
  if (probed.status !== 'answered') {
    const fix = `Check its login and network: ${byHand}\nIf that answers, ${SANDBOX_ADVICE}`;
    return (
      providerTrouble(name, model, probed) ??
      broken(name, `${model} does not answer through ${path}: ${causeOf(probed)}`, fix)
    );
  }
  const result = await askForStructure(worker, backend, signal);
  if (fitsSchema(result)) return healthy(name, `${model} answers through ${path}, in JSON too`);
  const loss = role === 'unit' ? 'Its reviews would not count.' : 'Its decisions would not count.';
  const cure =
    typeof program === 'string'
      ? `Update the program, and see that any wrapper passes ${program === 'codex' ? '--output-schema' : '--json-schema'} on`
      : 'The command has to print the JSON that the prompt asks for';
  return (
    providerTrouble(name, model, result) ??
    broken(
      name,
      `${model} answers through ${path}, but gives no structured answer: ${causeOf(result)}`,
      `${loss} ${cure}, or seat another model with --models.`,
    )
  );
}

function lookUp(program: SeatProgram, model: string, env: NodeJS.ProcessEnv) {
  if (typeof program === 'object') {
    const [given = ''] = program.command;
    const install = 'Install it, or give its path in the models file.';
    return {
      given,
      path: findProgram(given, env.PATH),
      install,
      byHand: 'run the command of the models file by hand.',
    };
  }
  const { name: given, variable, path } = locateProgram(program, env, process.cwd());
  const flags = program === 'codex' ? `exec --model ${model} -` : `-p --model ${model}`;
  const install = `${INSTALL[program]}, or set ${variable} to an executable file.`;
  return { given, path, install, byHand: `echo 'reply OK' | ${given} ${flags}` };
}

function causeOf(result: AgentResult): string {
  if (result.status === 'timeout') return 'no answer in time';
  if (result.status !== 'answered') return result.message;
  return `it said ${JSON.stringify(result.text.trim().slice(0, LONGEST_QUOTE))}`;
}

function providerTrouble(name: Checkup['name'], model: string, result: AgentResult): Checkup | undefined {
  const { trouble, message } = limitIn(result) ?? {};
  if (trouble === 'unpaid') return broken(name, `the credit for ${model} is spent: ${message}`, 'Add credit.');
  if (trouble)
    return unchecked(name, `${model} is overloaded: ${message}`, 'A campaign waits by itself until it answers.');
  if (result.status !== 'limited') return undefined;
  const reset = result.resetsAt === null ? '' : `, at ${new Date(result.resetsAt).toISOString()}`;
  const fix = `A campaign waits by itself until the limit is reset${reset}.`;
  return unchecked(name, `${model} is at its usage limit: ${result.message}`, fix);
}
