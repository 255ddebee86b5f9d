import * as z from 'zod';
import { globsFromTop } from '../../machines/commander/folder.ts';
import type { Phase } from '../../machines/commander/plan.ts';
import type { HarnessTask } from '../../machines/proving/task.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { Repository } from '../ports/repository.ts';
import type { TrialResult } from '../ports/worker.ts';
import { harnessAnswer } from '../prompts/answers.ts';
import { harnessPrompt } from '../prompts/units.ts';
import { scoreWithoutByproducts } from '../proving/byproducts.ts';
import { checksKey } from '../proving/checker.ts';
import { trialOf } from '../proving/checks.ts';
import { orderByAgreement } from '../proving/ordering.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { enclosedIn, keepEnclosures } from '../records/enclosures.ts';
import { layoutOf, packetOf, textOf } from '../records/packet.ts';
import type { Contract } from '../records/records.ts';
import { type Contest, capturedIn, failed, type Score } from '../round/contest.ts';
import { lastingCause } from './red-base/lasting-cause.ts';
import { situationOf } from './red-base/situation.ts';
import { surveyOf } from './surveying.ts';

/** A harness is green when its tests are red on the input, the same way twice. Its tally has the lower of its run's count and its writer's as the least. */
export function createHarnessContest(
  { records, evidence, vault, checker, outcomes }: Omit<ProvingTools, 'judge' | 'announce'>,
  repository: Repository,
): Contest<HarnessTask> {
  const schema = z.toJSONSchema(harnessAnswer);
  const declarationKey = (spec: RoundSpec, unit: string): string => `${spec.key}/tests_${unit}.txt`;

  /** Once it is frozen, only the phase's code can change. */
  async function whyNothingCouldPass(
    { planRef, phase: id }: Contract,
    tree: string,
    run: TrialResult,
  ): Promise<string | undefined> {
    const frozen = records.get('plan', planRef);
    const phase = frozen.plan.phases.find((each) => each.id === id) as Phase;
    const survey = await surveyOf({ vault, repository }, frozen, tree);
    const cause = await lastingCause(situationOf(survey, phase.fitness, [phase], false), run);
    // Its fix is for the user, and its last words may be those of a held-out test.
    return (
      cause &&
      (phase.holdout
        ? 'cannot run its tests.'
        : cause
            .replace(/\. .*\n?/, '. ')
            .replace(/\s+/g, ' ')
            .trim())
    );
  }

  return {
    async prompt({ key, task, place, clock }) {
      const packet = packetOf(records, task.contractRef, place);
      const prompt = harnessPrompt(packet, clock, textOf(records, task.objectionsRef));
      keepEnclosures(evidence, key, packet.enclosures);
      return prompt;
    },
    setting({ key, task, place }) {
      const { contract, plan, phase } = packetOf(records, task.contractRef, place);
      // The commands name the very files that are to be written, so they protect nothing here.
      const scope = {
        owns: globsFromTop(plan, phase?.harness ?? []),
        protects: [],
        commands: [],
        frozen: contract.without,
      };
      const capture = { scope, addsOnly: true, awaited: contract.scope.owns };
      return { schema, layout: layoutOf(contract), exhibits: enclosedIn(evidence, key), capture };
    },
    isMalformed: (_, { structured }) => !harnessAnswer.safeParse(structured).success,
    async entryOf(spec, unit, answer) {
      const declared = harnessAnswer.safeParse(answer.structured).data;
      if (!declared) return failed('MALFORMED', 'It did not declare how many tests it wrote.');
      evidence.writeDurably(declarationKey(spec, unit), String(declared.tests));
      return capturedIn(answer);
    },
    check(spec, unit, candidate, scope) {
      const contract = records.get('contract', spec.task.contractRef);
      return scoreWithoutByproducts(vault, contract, candidate, async (tree, watched) => {
        const trial = trialOf(contract, checksKey(spec.key, tree), tree, [{ ...contract.fitness, expect: {} }]);
        async function run(name: string): Promise<TrialResult> {
          const key = `${trial.key}/${name}`;
          const result = await checker.run({ ...trial, key, watched }, scope);
          outcomes.add(tree, contract.fitness, key, result);
          return result;
        }
        const first = await run('first');
        const cause = await whyNothingCouldPass(contract, tree, first);
        if (cause)
          return { status: 'RED', reason: `With it, the command ${cause}`, tally: null, written: first.written };
        const declared = Number(evidence.read(declarationKey(spec, unit)));
        return {
          ...scoreOf(first, await run('second'), declared, contract.fitness.expect.exact),
          written: first.written,
        };
      });
    },
    // The count is only a claim so far, so a high one must not buy a place among the finalists.
    async close({ task }, ranking) {
      const uncounted = ranking.filter(isGreen).map((result) => ({ ...result, tally: null }));
      const ordered = await orderByAgreement(vault, records.get('contract', task.contractRef).input, uncounted);
      const greens = ordered.flatMap(({ unit }) => ranking.find((result) => result.unit === unit) ?? []);
      return [...greens, ...ranking.filter((result) => !isGreen(result))];
    },
  };
}

function scoreOf(first: TrialResult, second: TrialResult, declared: number, exact: number | undefined): Score {
  const fault = faultOf(first, second);
  if (fault) return { status: 'RED', reason: fault, tally: null };
  const { tally, reached, names } = first;
  const seen = tally ?? reached;
  const counted = seen?.leastTotal ?? seen?.total ?? 1;
  // Until its tests load and run, nothing shows whether the writer counts as the command does.
  const isCounted =
    tally !== null && (tally.format === 'fitness' || names?.failed.length === tally.total - tally.passed);
  // Tests may go with what they complain of, as where there is one for each file. A declared 1 may be no count at all.
  const isClaim = (declared > 1 || tally?.passed === declared) && !(isCounted && counted === exact);
  const leastTotal = isClaim && declared > 0 ? Math.min(declared, counted) : counted;
  const total = Math.max(isCounted && counted === exact ? 0 : declared, leastTotal);
  // A declared 1 claims nothing: it is what a command with no count reports.
  if (exact !== undefined && (declared > 1 ? total !== exact : total > exact))
    return { status: 'RED', reason: `It has ${total} tests, and the plan expects ${exact}.`, tally: null };
  const format = seen?.format ?? 'exit';
  return { status: 'GREEN', reason: '', tally: { passed: total, total, leastTotal, metric: null, format } };
}

function faultOf(first: TrialResult, second: TrialResult): string | null {
  const outcomeOf = ({ status, tally }: TrialResult): string => `${status} ${tally?.passed}/${tally?.total}`;
  if (first.status === 'GREEN') return 'Its tests already pass, so they would crown anything.';
  if (first.status === 'TIMEOUT') return `Its tests do not run. ${first.reason}`;
  if (first.status === 'NO_TALLY' && first.exitCode === 0) return `It exits 0 with no tally. ${first.reason}`;
  return outcomeOf(first) === outcomeOf(second) ? null : 'Two runs on the same input gave different results.';
}
