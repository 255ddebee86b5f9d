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

export const stepNumber = (step: Step): number => STEPS.indexOf(step) + 1;
