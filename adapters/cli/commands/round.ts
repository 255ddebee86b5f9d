import { parseArgs } from 'node:util';
import {
  CampaignError,
  type LoneRoundEvent,
  outcomeOf,
  type RoundOptions,
  type RoundResult,
  resultRow,
  startRound,
} from '../../../index.ts';
import { print, printJson } from '../display/output.ts';
import { EXIT, exitCodeOf, stopOnSignals } from '../exit.ts';

const HELP = `Usage: campaign round [--units claudex|codex] [--scoring N] [--shell PROGRAM] [--json]

Runs one fleet, 4 Sol and 6 Luna, on one prompt, and keeps the best green file.
reference/run_fleet.sh and run_fleet.ps1 launch it. Units and fitness run in this folder, with no sandbox.

required
  PROMPT_FILE      the prompt that all ten units get
  FITNESS_CMD      a shell snippet that prints "FITNESS pass=X/Y metric=N"; the candidate is $1 ($args[0] in PowerShell)
  WORK             the folder for results

optional
  NAME             the round's name (round)
  EXT              the candidates' extension (rs)
  ROUND_TIMEOUT    how long a round with no passing Sol may take (1200 seconds)
  FITNESS_TIMEOUT  how long one fitness run may take (180 seconds)
  CLAUDEX          the units' program (claudex on PATH, else ~/.local/bin/claudex)

deprecated (ignored)
  SOL LUNA FLEET ALLOW_SMALLER_FLEET SOL_MODEL SOL_EFFORT LUNA_MODEL LUNA_EFFORT

Example:
  PROMPT_FILE=parser.txt FITNESS_CMD='bash fit.sh "$1"' WORK=contest NAME=parser EXT=c campaign round

Exits 0 with a champion, 1 without, and 2 on bad input. Called again, an unfinished round resumes.`;

const FLAGS = {
  units: { type: 'string' },
  scoring: { type: 'string' },
  shell: { type: 'string' },
  json: { type: 'boolean' },
} as const;

export async function main(args: string[]): Promise<number> {
  if (args.some((arg) => /^(-h|-help|--help)$/i.test(arg))) {
    print(HELP);
    return EXIT.complete;
  }
  return exitCodeOf(async () => {
    const json = args.includes('--json');
    const run = startRound(announcingRefusal(json, () => optionsOf(args, process.env)));
    stopOnSignals(run);
    for await (const event of run.events) json ? printJson(event) : print(...linesOf(event));
    const result = await run.result;
    if (!json) print(summaryOf(result));
    return { champion: EXIT.complete, 'no-champion': EXIT.notAchieved }[result.status as string] ?? EXIT.waiting;
  });
}

/** `--json` always ends in `campaign.ended`, also when there is no run to send it. */
function announcingRefusal(json: boolean, read: () => RoundOptions): RoundOptions {
  try {
    return read();
  } catch (error) {
    const { message, code } = error as CampaignError;
    if (json) printJson({ type: 'campaign.ended', status: 'refused', message, code, time: Date.now() });
    throw error;
  }
}

function optionsOf(args: string[], env: NodeJS.ProcessEnv): RoundOptions {
  const { units, scoring, shell } = parseFlags(args);
  const { PROMPT_FILE: file, FITNESS_CMD: fitness, WORK: work } = env;
  if (!file || !fitness || !work) {
    const missing = ['PROMPT_FILE', 'FITNESS_CMD', 'WORK'].filter((name) => !env[name]);
    throw new CampaignError(
      'BAD_INPUT',
      `Set ${missing.join(', ').replace(/, (?=\w+$)/, ' and ')} in the environment. --help says what each is.`,
    );
  }
  return {
    prompt: { file },
    fitness,
    work,
    name: env.NAME || undefined,
    extension: env.EXT || undefined,
    roundTimeout: env.ROUND_TIMEOUT || undefined,
    fitnessTimeout: env.FITNESS_TIMEOUT || undefined,
    units: units as RoundOptions['units'],
    scoring: scoring === undefined ? undefined : Number(scoring),
    shell,
  };
}

function parseFlags(args: string[]): ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>['values'] {
  try {
    return parseArgs({ args, options: FLAGS }).values;
  } catch (error) {
    throw new CampaignError('BAD_INPUT', `${(error as Error).message}. --help lists the options.`);
  }
}

function linesOf(event: LoneRoundEvent): string[] {
  switch (event.type) {
    case 'round.archived':
      return [`The earlier round is kept in ${event.folder}`];
    case 'round.started':
      return ['Launching 4 Sol and 6 Luna on one prompt.'];
    case 'unit.scored':
      return [
        `unit ${event.unit}: ${outcomeOf(event)}${event.status === 'GREEN' ? '' : `  ${event.reason.replace(/\s+/g, ' ')}`}`,
      ];
    case 'round.armed':
      return [`Sol ${event.unit} passed. Unfinished units are culled in ${(event.cullAt - event.at) / 1000} seconds.`];
    case 'round.warned':
      return ['SOL_PASS_ONE_MINUTE_WARNING: unfinished units have one minute left.'];
    case 'round.cut':
      return [`${event.cause === 'culled' ? 'Culling' : 'The round timed out. Ending'} ${event.units.join(', ')}.`];
    default:
      return [];
  }
}

function summaryOf({ status, ranking, champion, folder }: RoundResult): string {
  const table = `\n${ranking.map(resultRow).join('')}\nEvidence: ${folder}\n`;
  if (champion) return `${table}PROVISIONAL_WINNER=${champion.unit} champion=${champion.path}`;
  if (status === 'no-champion')
    return `${table}${ranking.find((result) => result.status === 'VOID')?.reason ?? 'No candidate was green.'} There is no champion.`;
  return `${status === 'detached' ? 'Detached' : 'Stopped'}. Finished candidates are kept in ${folder}, and the same command resumes the round.`;
}
