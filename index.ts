// Runs: a campaign, a lone round or an arm, with their options, events, results and errors.

export type { CampaignResult } from './actors/campaign/result.ts';
export type { CampaignRun } from './actors/campaign/run-campaign.ts';
export type { Run, RunOptions } from './actors/host/run.ts';
export type { LoneRoundEvent, RoundResult } from './actors/lone-round/run-round.ts';
export type { ArmReport, ArmTurn } from './actors/succession/arm-actor.ts';
export { type ArmEvent, type ArmOptions, type ArmResult, startArm } from './adapters/wiring/arm.ts';
export { type PlanningOptions, startCampaign, startPlanning } from './adapters/wiring/campaign.ts';
export { type CampaignControl, campaignActor } from './adapters/wiring/campaign-actor.ts';
export type { CampaignOptions } from './adapters/wiring/campaign-options.ts';
export { type FixOptions, type PlannedFix, planFix, startFix } from './adapters/wiring/fix.ts';
export { type Ending, type OnEndOptions, type OnEndOutcome, runOnEnd } from './adapters/wiring/on-end.ts';
export type { Ports } from './adapters/wiring/ports.ts';
export { type RoundOptions, startRound } from './adapters/wiring/round.ts';
export { type RebaseOptions, type RevisionOptions, startRebase, startRevision } from './adapters/wiring/sequels.ts';
export { GRANTS, type Grant } from './machines/commander/choices.ts';
export type { CampaignEvent, CampaignStatus, MovedBase, NextStep } from './machines/commander/events.ts';
export type { LongJob } from './machines/commander/long-jobs.ts';
export { CampaignError, type ErrorCode } from './machines/errors.ts';
export type { RoundEvent } from './machines/round/events.ts';
export type { Place, UnitResult } from './machines/round/result.ts';
export type { ModelSpend, Spending } from './machines/round/spend.ts';
export type { Claim, Frontier, SettledRun, Standing } from './machines/succession/frontier.ts';
export type { Timed } from './machines/time.ts';

// Plans.

export { editedOffer, offerPlan, saveDerivedPlan } from './adapters/operations/offers.ts';
export { readPlanFile } from './adapters/plans/plan-file.ts';
export type { Plan, PlanInput } from './machines/commander/plan.ts';

// Seating other models.

export { modelsChoiceOf } from './adapters/models/models-choice.ts';
export type { ModelsOptions } from './adapters/models/models-file.ts';
export type { ModelsInput, SeatInput } from './adapters/models/models-schema.ts';
export { backendName, describeFleet, type SeatedFleet } from './machines/round/seating.ts';

// A stored campaign, from any process.

export type { AgentSummary } from './adapters/logs/agent-summary.ts';
export type { AgentStep } from './adapters/logs/formats/steps.ts';
export { namesAgent } from './adapters/logs/unit-choice.ts';
export { type CleanOptions, type CleanResult, cleanCampaign } from './adapters/operations/clean.ts';
export { cullLineage, pauseCampaign } from './adapters/operations/control.ts';
export { type CampaignDiff, readDiff } from './adapters/operations/diff.ts';
export { type AgentLocator, type LogEntry, type LogOptions, listAgents, readLogs } from './adapters/operations/logs.ts';
export { createReport, type Report } from './adapters/operations/report.ts';
export { readCampaignFrontiers, readEvents, readStatus, type StoredOverview } from './adapters/operations/status.ts';
export { type DismissOptions, dismissFinding, noteCampaign } from './adapters/operations/steer.ts';
export { type CampaignLocator, findCampaign } from './adapters/store/state-home.ts';

// Events, folded into where a campaign stands.

export { type FindingOverview, findingId, isStanding } from './machines/overview/findings.ts';
export { foldOverview, overviewBefore, overviewOf } from './machines/overview/fold.ts';
export {
  type CampaignOverview,
  type CheckpointOverview,
  EMPTY_OVERVIEW,
  type Hold,
  type PhaseOverview,
  type RoundOverview,
  type SquadOverview,
  type UnitOverview,
} from './machines/overview/overview.ts';
export { findRound, isReview } from './machines/overview/rounds.ts';
export { STEPS, type Step, stepNumber } from './machines/supervisor/steps.ts';

// The order of equally fit candidates.

export { type RankableCandidate, rankCandidates } from './machines/selection/rank-candidates.ts';

// Numeric campaigns.

export type { FinishStatus } from './actors/optimizer/attempt.ts';
export type { LedgerStatus } from './actors/optimizer/ledger.ts';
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
export type { OptimizeConfigInput } from './machines/optimizer/config.ts';
export type { OptimizerEvent } from './machines/optimizer/events.ts';
export { type AttemptRecord, DECISIONS, GUARDS } from './machines/optimizer/ledger.ts';
export { formatMetric, parseMetric } from './machines/optimizer/metric.ts';

// Ports, their default implementations, and a check of this machine.

export type { AgentCall, AgentOutcome, AgentResult, AgentSpend, Agents, RunningAgent } from './actors/ports/agents.ts';
export type { Clock } from './actors/ports/clock.ts';
export type { Confinement, Job, JobResult, Jobs, Purpose, RunningJob } from './actors/ports/jobs.ts';
export type { OwnedState, SavedState, Store } from './actors/ports/store.ts';
export {
  createScriptedAgents,
  type Script,
  type ScriptedReply,
  type ScriptedTurn,
} from './adapters/agents/scripted-agents.ts';
export { systemClock } from './adapters/clock/system-clock.ts';
export type { Checkup } from './adapters/doctor/checkup.ts';
export { type DoctorOptions, runDoctor } from './adapters/doctor/doctor.ts';
export { createProcessJobs } from './adapters/jobs/process-jobs.ts';
export { diskStore } from './adapters/store/disk-store.ts';

// The pure machines, and their diagrams.

export { type Diagram, type DiagramFormat, drawDiagrams } from './adapters/diagrams/diagrams.ts';
export { arbiterMachine } from './machines/arbiter/machine.ts';
export { commanderMachine } from './machines/commander/machine.ts';
export { optimizerMachine } from './machines/optimizer/machine.ts';
export { roundMachine } from './machines/round/machine.ts';
export { armMachine } from './machines/succession/arm-machine.ts';
export { type SuccessionInput, type SuccessionOutput, successionMachine } from './machines/succession/machine.ts';
export { supervisorMachine } from './machines/supervisor/machine.ts';

// Results, worded as the command and results.tsv word them.

export { type Loss, lossesOf, unitNames } from './machines/overview/losses.ts';
export { outcomeOf, resultRow } from './machines/round/result.ts';
export { formatTally } from './machines/round/tally.ts';
