import { basename, join } from 'node:path';
import type { RoundClock } from '../../machines/arbiter/machine.ts';
import { CampaignError, type ErrorCode } from '../../machines/errors.ts';
import type { RoundEvent } from '../../machines/round/events.ts';
import type { roundMachine } from '../../machines/round/machine.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { type Models, STANDARD_MODELS } from '../../machines/round/roster.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import { createCaller } from '../agents/caller.ts';
import type { Halt } from '../host/host.ts';
import { endedBy, type Run, type RunOptions, type RunPorts, startRun } from '../host/run.ts';
import type { Agents } from '../ports/agents.ts';
import type { Files } from '../ports/files.ts';
import type { Processor } from '../ports/processor.ts';
import { createEvidence } from '../records/evidence.ts';
import { digest } from '../records/hash.ts';
import { createRoundActor } from '../round/round-actor.ts';
import { createFairRuns } from '../scoring/fair-runs.ts';
import { createScoringSlots } from '../scoring/scoring-slots.ts';
import { createFileContest, type FileRound } from './file-contest.ts';
import type { ScorerPorts } from './file-scorer.ts';
import { createFolderWorker } from './folder-worker.ts';
import { type FitnessCommand, surveyFitness, type TrustedFiles } from './trusted-files.ts';

/** All that a round, or the shell runner before it, leaves in its folder. A user's own files there stay where they are. */
const ROUND_FILES =
  /^((cand|response|stderr|result|warning)_\d\d\..*|results\.tsv|first_sol_pass|group_events\.tsv|prompt\.md|ranking\.json|void|units|checks|frozen|events\.jsonl|snapshot\.json)$/;

export interface RoundResult {
  status: 'champion' | 'no-champion' | Exclude<Halt, 'settled'>;
  /** Best first. Empty when the round did not finish. */
  ranking: UnitResult[];
  champion: { unit: string; path: string } | null;
  folder: string;
}

export type LoneRoundEvent =
  | RoundEvent
  | { type: 'round.archived'; folder: string }
  | {
      type: 'campaign.ended';
      status: RoundResult['status'] | 'refused' | 'failed';
      message?: string;
      code?: ErrorCode;
    };

export interface LoneRound extends FileRound, FitnessCommand {
  /** The programs that run the units and the fitness. Neither can take over the jobs of another. */
  programs: string[];
  clock: RoundClock;
  /** Unless it is given, the fitness command decides whether runs may share the machine. */
  scoring: number | undefined;
}

interface RoundDefinition extends RunOptions {
  ports: RunPorts & Omit<ScorerPorts, 'fairRuns'> & { agents: Agents; processor: Processor };
  /** Throws on bad input, which ends the run before anything is moved or paid. */
  describe(): LoneRound;
}

interface RoundExtras {
  kind: 'round';
  identity: string;
  cwd: string;
  trusted: TrustedFiles;
  models: Models;
}

/** One round outside any campaign. An unfinished one with the same prompt and fitness resumes; any other is moved aside. */
export function runLoneRound(definition: RoundDefinition): Run<LoneRoundEvent, RoundResult> {
  const { ports } = definition;
  const { send: _, ...run } = startRun<typeof roundMachine, LoneRoundEvent, RoundResult>({
    ...definition,
    async prepare({ effects, own }) {
      const round = definition.describe();
      const { folder, championPath } = round;
      const owned = own(folder);
      const saved = owned.load() as { snapshot: { status: string }; extras: RoundExtras } | undefined;
      if (saved && saved.extras.kind !== 'round')
        throw new CampaignError('BAD_STATE', `${folder} holds a campaign. Give the round another WORK or NAME.`);
      const identity = digest([round.prompt, round.fitness, round.extension, round.programs]);
      const resumed = saved?.snapshot.status === 'active' && saved.extras.identity === identity ? saved : undefined;
      if (!resumed) {
        if (saved) await ports.jobs.endAll(folder);
        const archive = moveAside(ports.files, round);
        if (archive) effects.announce({ type: 'round.archived', folder: archive });
        owned.forgetEvents();
      }
      const extras: RoundExtras = resumed?.extras ?? {
        kind: 'round',
        identity,
        cwd: round.cwd,
        trusted: surveyFitness(ports, round),
        models: STANDARD_MODELS,
      };
      const { cwd, trusted, models } = extras;
      const evidence = createEvidence(ports.files, folder);
      const parts = { evidence, clock: ports.clock, worker: createFolderWorker(ports, { ...round, cwd }) };
      const slots = createScoringSlots(round.scoring ?? (trusted.takesTurns ? 1 : 2 * ports.processor.cores));
      const fairRuns = createFairRuns({ ...ports, slots });
      const contest = createFileContest({ ...ports, fairRuns }, { ...round, cwd }, trusted);
      const input: RoundSpec<null> = {
        key: '.',
        kind: 'generate',
        place: { generation: 0 },
        roster: 'fleet',
        clock: round.clock,
        medianRule: true,
        task: null,
      };
      return {
        machine: createRoundActor({ ...parts, effects, models, caller: createCaller(parts), contestOf: () => contest }),
        snapshot: resumed?.snapshot,
        input,
        extras: () => extras,
        conclude(halt, { output }) {
          const ranking = output?.ranking ?? [];
          const best = ranking.find(isGreen);
          const status = halt !== 'settled' ? halt : best ? 'champion' : 'no-champion';
          return { status, ranking, champion: best ? { unit: best.unit, path: championPath } : null, folder };
        },
      };
    },
    lastEvent: (ending) =>
      'result' in ending ? { type: 'campaign.ended', status: ending.result.status } : endedBy(ending.error),
  });
  return run;
}

/** Gives the folder that now keeps the earlier round and its champion, if there was one. */
function moveAside(files: Files, { folder, championPath }: LoneRound): string | null {
  const [work, name] = [join(folder, '..'), basename(folder)];
  const siblings = files.list(work);
  const champions = siblings.filter(
    (entry) => entry === basename(championPath) || entry.replace(/\.\w+$/, '') === `champion_${name}`,
  );
  const own = files.list(folder).filter((entry) => ROUND_FILES.test(entry));
  if (champions.length + own.filter((entry) => entry !== 'prompt.md').length === 0) return null;
  let number = 1;
  while (siblings.includes(`${name}.earlier-${number}`)) number++;
  const archive = join(work, `${name}.earlier-${number}`);
  for (const entry of champions) files.move(join(work, entry), join(archive, entry));
  // The snapshot goes first, so that a crash here cannot resume a round with half of its files.
  for (const entry of ['snapshot.json', ...own]) files.move(join(folder, entry), join(archive, entry));
  return archive;
}
