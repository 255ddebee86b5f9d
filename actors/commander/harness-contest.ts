import * as z from 'zod';
import { globsFromTop } from '../../machines/commander/folder.ts';
import type { HarnessTask } from '../../machines/proving/task.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { TrialResult } from '../ports/worker.ts';
import { harnessAnswer } from '../prompts/answers.ts';
import { harnessPrompt } from '../prompts/units.ts';
import { scoreWithoutByproducts } from '../proving/byproducts.ts';
import { checksKey } from '../proving/checker.ts';
import { trialOf } from '../proving/checks.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { enclosedIn, keepEnclosures } from '../records/enclosures.ts';
import { layoutOf, packetOf, textOf } from '../records/packet.ts';
import { type Contest, capturedIn, failed, type Score } from '../round/contest.ts';

/** A harness is green when its tests are red on the input, the same way twice. Its tally is the count that it declares. */
export function createHarnessContest({
  records,
  evidence,
  vault,
  checker,
  outcomes,
}: Omit<ProvingTools, 'judge' | 'announce'>): Contest<HarnessTask> {
  const schema = z.toJSONSchema(harnessAnswer);
  const declarationKey = (spec: RoundSpec, unit: string): string => `${spec.key}/tests_${unit}.txt`;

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
        const declared = Number(evidence.read(declarationKey(spec, unit)));
        return {
          ...scoreOf(first, await run('second'), declared, contract.fitness.expect.exact),
          written: first.written,
        };
      });
    },
    // The count is only a claim so far, so a high one must not buy a place among the finalists.
    close: async (_, ranking) => [
      ...ranking.filter(isGreen).toSorted((a, b) => (a.candidate ?? '').localeCompare(b.candidate ?? '')),
      ...ranking.filter((result) => !isGreen(result)),
    ],
  };
}

function scoreOf(first: TrialResult, second: TrialResult, declared: number, exact: number | undefined): Score {
  const fault = faultOf(first, second);
  if (fault) return { status: 'RED', reason: fault, tally: null };
  const seen = first.tally;
  const total = Math.max(declared, seen?.leastTotal ?? seen?.total ?? 1);
  // A declared 1 claims nothing: it is what a command with no count reports.
  if (exact !== undefined && (declared > 1 ? total !== exact : total > exact))
    return { status: 'RED', reason: `It has ${total} tests, and the plan expects ${exact}.`, tally: null };
  return { status: 'GREEN', reason: '', tally: { passed: total, total, metric: null, format: seen?.format ?? 'exit' } };
}

function faultOf(first: TrialResult, second: TrialResult): string | null {
  const outcomeOf = ({ status, tally }: TrialResult): string => `${status} ${tally?.passed}/${tally?.total}`;
  if (first.status === 'GREEN') return 'Its tests already pass, so they would crown anything.';
  if (first.status === 'TIMEOUT' || first.exitCode === 127) return `Its tests do not run. ${first.reason}`;
  if (first.status === 'NO_TALLY' && first.exitCode === 0) return `It exits 0 with no tally. ${first.reason}`;
  return outcomeOf(first) === outcomeOf(second) ? null : 'Two runs on the same input gave different results.';
}
