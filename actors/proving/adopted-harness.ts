import type { Candidate } from '../../machines/proving/work.ts';
import { expectationFrom } from '../../machines/round/tally.ts';
import type { Contract } from '../records/records.ts';
import type { ProvingTools } from './tools.ts';

type Tools = Pick<ProvingTools, 'records' | 'outcomes'>;

/** Where right code has fewer tests than the red run, nothing tells which of them stay. */
export const shrinks = ({ outcomes }: Tools, { fitness }: Contract, { tree, tally }: Candidate): boolean =>
  (outcomes.of(tree, fitness).names?.length ?? 0) > (tally?.total ?? Infinity);

/** The contract with this harness frozen into it, and the least total of tests that counts from then on. */
export function withHarness(tools: Tools, opened: string, harness: Candidate): { contractRef: string; least: number } {
  const { records, outcomes } = tools;
  const contract = records.get('contract', opened);
  const { tree, tally } = harness;
  const names = shrinks(tools, contract, harness) ? undefined : outcomes.of(tree, contract.fitness).names;
  const expect = { ...contract.fitness.expect, ...expectationFrom(tally), names };
  const fitness = { ...contract.fitness, expect };
  const contractRef = records.put('contract', { ...contract, input: tree, reviewInput: tree, fitness });
  return { contractRef, least: expect.atLeast ?? 0 };
}
