import type { Expectation } from '../../machines/round/tally.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import type { EvidenceFolder } from '../records/evidence.ts';

/** Whose run of the gate it is: that of the work's own squad or round, or the commander's before a checkpoint. */
const STAGES = ['gate', 'checkpoint'] as const;
export type GateStage = (typeof STAGES)[number];

export interface GreenRun {
  /** A hash of all that the run could see, beside its tree and its command. */
  setting: string;
  /** How it was expected to report, and so did. */
  format: Expectation['format'];
  result: Omit<TrialResult, 'check'>;
}

/** The latest green run of one command on one tree, at each stage. */
export interface GreenRuns {
  /** That run, if it also meets what the check now expects. With no `setting`, it may have had any. */
  find(stage: GateStage, setting?: string): TrialResult | undefined;
  keep(stage: GateStage, setting: string, run: TrialResult): void;
  forget(): void;
  /** One step at a time, so that the next finds the run of the one before. */
  inTurn<Result>(stage: GateStage, step: () => Promise<Result>): Promise<Result>;
}

export function createGreenRuns(evidence: EvidenceFolder): (name: string, check: Check) => GreenRuns {
  const lastSteps = new Map<string, Promise<unknown>>();
  return (name, check) => {
    const keyOf = (stage: GateStage): string => `${name}.${stage}.json`;
    return {
      find(stage, setting) {
        const kept: GreenRun | null = JSON.parse(evidence.read(keyOf(stage)) ?? 'null');
        if (!kept || (setting !== undefined && setting !== kept.setting)) return undefined;
        const { status } = judgeReading({ ...kept.result, formats: kept.format && [kept.format] }, check.expect);
        return status === 'GREEN' ? { ...kept.result, check } : undefined;
      },
      keep(stage, setting, { check: _check, written: _written, undone: _undone, ...result }) {
        const kept: GreenRun = { setting, format: check.expect.format, result };
        evidence.writeDurably(keyOf(stage), JSON.stringify(kept));
      },
      forget() {
        for (const stage of STAGES) evidence.remove(keyOf(stage));
      },
      inTurn(stage, step) {
        const key = keyOf(stage);
        const turn = Promise.allSettled([lastSteps.get(key)]).then(step);
        lastSteps.set(key, turn);
        return turn.finally(() => lastSteps.get(key) === turn && lastSteps.delete(key));
      },
    };
  };
}
