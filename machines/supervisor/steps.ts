import type { Place } from '../round/result.ts';

export const STEPS = [
  'preflight',
  'budget',
  'context',
  'fitness',
  'generate',
  'score',
  'judge',
  'integrate',
  'gate',
  'evidence',
  'refute',
  'report',
] as const;

export type Step = (typeof STEPS)[number];

export type StepEvent = { type: 'squad.step'; place: Place; step: Step };

export const stepNumber = (step: Step): number => STEPS.indexOf(step) + 1;
