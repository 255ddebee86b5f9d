export type { Run, RunOptions } from './actors/host/run.ts';
export type { ArmReport, ArmTurn } from './actors/succession/arm-actor.ts';
export { plainText } from './adapters/text/plain-text.ts';
export { type ArmEvent, type ArmOptions, type ArmResult, startArm } from './adapters/wiring/arm.ts';
export { CampaignError, type ErrorCode } from './machines/errors.ts';
export { armMachine } from './machines/succession/arm-machine.ts';
export type { Claim, Frontier, SettledRun, Standing } from './machines/succession/frontier.ts';
export { type SuccessionInput, type SuccessionOutput, successionMachine } from './machines/succession/machine.ts';
