export type { Run, RunOptions } from './actors/host/run.ts';
export type { FinishStatus } from './actors/optimizer/attempt.ts';
export type { LedgerStatus } from './actors/optimizer/ledger.ts';
export type { ArmReport, ArmTurn } from './actors/succession/arm-actor.ts';
export { plainText } from './adapters/text/plain-text.ts';
export { type ArmEvent, type ArmOptions, type ArmResult, startArm } from './adapters/wiring/arm.ts';
export {
  type LedgerOptions,
  type MeasureOptions,
  optimizeAdmit,
  optimizeBegin,
  optimizeComplete,
  optimizeFinish,
  optimizeInit,
  optimizeRestore,
  optimizeResume,
  optimizeValidate,
} from './adapters/wiring/optimize-ledger.ts';
export { type OptimizerOptions, type OptimizerResult, startOptimizer } from './adapters/wiring/optimize-run.ts';
export { CampaignError, type ErrorCode } from './machines/errors.ts';
export type { OptimizeConfigInput } from './machines/optimizer/config.ts';
export type { OptimizerEvent } from './machines/optimizer/events.ts';
export { type AttemptRecord, DECISIONS, GUARDS } from './machines/optimizer/ledger.ts';
export { optimizerMachine } from './machines/optimizer/machine.ts';
export { formatMetric, parseMetric } from './machines/optimizer/metric.ts';
export { armMachine } from './machines/succession/arm-machine.ts';
export type { Claim, Frontier, SettledRun, Standing } from './machines/succession/frontier.ts';
export { type SuccessionInput, type SuccessionOutput, successionMachine } from './machines/succession/machine.ts';
