import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import type { Run, RunOptions } from '../../actors/host/run.ts';
import {
  type LoneRound,
  type LoneRoundEvent,
  type RoundResult,
  runLoneRound,
} from '../../actors/lone-round/run-round.ts';
import { UNITS_PROGRAMS, type UnitsProgram } from '../../machines/commander/choices.ts';
import { CampaignError } from '../../machines/errors.ts';
import { DURATION_RULE, LONGEST_SECONDS, parseSeconds } from '../../machines/time.ts';
import { locateProgram, MOST_PROMPT_BYTES } from '../agents/programs.ts';
import { solPassClockFrom } from '../clock/sol-pass-clock.ts';
import { systemProcessor } from '../clock/system-processor.ts';
import { diskFileMarks } from '../disk/disk-file-marks.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { realPath } from '../disk/real-path.ts';
import { readFitnessLine } from '../fitness/fitness-line.ts';
import { findProgram } from '../processes/find-program.ts';
import { readTextFile } from '../text/read-text-file.ts';
import { type PortOptions, portsOf, requirePosix } from './ports.ts';

export interface RoundOptions extends RunOptions, PortOptions {
  /** The prompt's text, or the file that has it. */
  prompt: string | { file: string };
  /** A shell snippet that prints `FITNESS pass=X/Y metric=N`. The candidate's path is `$1`, or `$args[0]` in PowerShell. */
  fitness: string;
  /** The round's files go to `<work>/<name>`, and its champion to `<work>/champion_<name>.<extension>`. */
  work: string;
  name?: string;
  extension?: string;
  /** Seconds, or a time such as `20m`. */
  roundTimeout?: number | string;
  fitnessTimeout?: number | string;
  /** How many fitness runs may share the machine: by default two for each core, or one if `fitness` uses a fixed path. */
  scoring?: number;
  /** The program that runs `fitness`: bash, or a PowerShell. */
  shell?: string;
  /** Where units and fitness run, unconfined. Defaults to the working folder. */
  cwd?: string;
  units?: UnitsProgram;
}

/** Starts one fleet round whose candidates are single files, or resumes it. */
export function startRound(options: RoundOptions): Run<LoneRoundEvent, RoundResult> {
  const { signal, inspect, units = 'claudex' } = options;
  const { env, agentsFor, ...ports } = portsOf(options);
  return runLoneRound({
    signal,
    inspect,
    ports: {
      ...ports,
      agents: agentsFor(units),
      processor: systemProcessor(),
      marks: diskFileMarks,
      readFitness: readFitnessLine,
    },
    describe: () => describeRound({ ...options, units }, env),
  });
}

const refuse = (message: string): CampaignError => new CampaignError('BAD_INPUT', message);

function describeRound(
  options: RoundOptions & Required<Pick<RoundOptions, 'units'>>,
  env: NodeJS.ProcessEnv,
): LoneRound {
  const { fitness, units, scoring } = options;
  requirePosix();
  if (!UNITS_PROGRAMS.includes(units)) throw refuse(`The units' program must be claudex or codex, not "${units}".`);
  if (scoring !== undefined && (!Number.isInteger(scoring) || scoring < 1))
    throw refuse('The number of scoring runs must be a whole number above 0.');
  if (!fitness.trim()) throw refuse('FITNESS_CMD is empty. Give the command that scores a candidate.');
  const name = fileName('NAME', options.name ?? 'round');
  const extension = fileName('EXT', (options.extension ?? 'rs').replace(/^\.(?=\w)/, ''));
  const cwd = resolve(options.cwd ?? '.');
  if (!diskFileMarks.isFolder(cwd)) throw refuse(`${cwd} is not a folder. Give the one that units should run in.`);
  const fitnessArgv = fitnessRunner(options.shell ?? 'bash', fitness, env);
  const prompt = promptOf(options.prompt, MOST_PROMPT_BYTES[units]);
  const clock = { timeoutMs: millisecondsOf('ROUND_TIMEOUT', options.roundTimeout ?? 1200), ...solPassClockFrom(env) };
  const fitnessTimeoutMs = millisecondsOf('FITNESS_TIMEOUT', options.fitnessTimeout ?? 180);
  const program = locateProgram(units, env, process.cwd());
  if (!options.ports?.agents && !program.path)
    throw refuse(`Cannot run "${program.name}". Install it, or set ${program.variable} to an executable file.`);
  const work = realPath(options.work);
  const folder = realPath(join(work, name));
  try {
    diskFiles.makeFolder(folder);
  } catch (error) {
    throw refuse(`WORK and WORK/NAME must be folders that you can write in: ${(error as Error).message}`);
  }
  return {
    folder,
    championPath: join(work, `champion_${name}.${extension}`),
    extension,
    prompt,
    cwd,
    fitness,
    clock,
    scoring,
    fitnessTimeoutMs,
    fitnessArgv,
    env,
    programs: [units, options.shell ?? 'bash'],
  };
}

/** A snippet that could score nothing is refused here, before ten units are paid. */
function fitnessRunner(name: string, fitness: string, env: NodeJS.ProcessEnv): LoneRound['fitnessArgv'] {
  const shell = findProgram(name, env.PATH, process.cwd());
  if (!shell)
    throw refuse(`Cannot run "${name}", the shell for FITNESS_CMD. Install it, or name another with --shell.`);
  if (/(pwsh|powershell)[^/]*$/i.test(shell)) {
    const script = (path: string): string =>
      `& {\n${fitness}\n} '${path.replace(/['‘’‚‛]/g, '$&$&')}'; exit $LASTEXITCODE`;
    return (path) => [shell, '-NoProfile', '-NonInteractive', '-Command', script(path)];
  }
  // A snippet may turn extended patterns on itself, which a mere reading would not.
  const patterns = /bash$/.test(shell) ? ['-O', 'extglob'] : [];
  const { status, stderr } = spawnSync(shell, [...patterns, '-n', '-c', fitness], { env: {}, encoding: 'utf8' });
  if (status !== 0) throw refuse(`FITNESS_CMD is not a valid snippet for ${name}. ${stderr?.trim() ?? ''}`);
  return (path) => [shell, '-c', fitness, 'fitness', path];
}

function promptOf(given: RoundOptions['prompt'], mostBytes: number): string {
  const prompt = typeof given === 'string' ? given : readTextFile(given.file, 'prompt file', mostBytes);
  if (Buffer.byteLength(prompt) > mostBytes)
    throw refuse(`The prompt is larger than the limit of ${mostBytes} bytes. Shorten it.`);
  if (!prompt.trim()) throw refuse('The prompt is empty. Write the task in it.');
  return prompt;
}

function fileName(setting: string, value: string): string {
  if (/^[^/\\\p{Cc}]{1,100}$/u.test(value) && !value.includes('..') && value !== '.') return value;
  throw refuse(
    `${setting} becomes part of a file name, so it cannot be empty, be long, or have a slash or "..". It is "${value}".`,
  );
}

function millisecondsOf(setting: string, value: number | string): number {
  const seconds = parseSeconds(value);
  if (seconds > 0 && seconds <= LONGEST_SECONDS) return seconds * 1000;
  throw refuse(`${setting} ${DURATION_RULE}, not "${value}".`);
}
