import type { Phase, Plan } from '../../../machines/commander/plan.ts';
import type { ScopeRules } from '../../../machines/round/scope.ts';

/** What is known of a tree and a plan before anything is paid. Paths start at the top of the checkout. */
export interface Survey {
  plan: Plan;
  /** Committed files, and held-out tests. */
  files: string[];
  /** The scripts of the plan's package.json. */
  scripts: Record<string, unknown>;
  rulesOf(phase: Phase): ScopeRules;
  /** Empty for a file that is not committed. */
  read(path: string): Promise<string>;
  /** What the checkout has and the tree lacks, less what Git ignores. */
  uncommitted(): Promise<string[]>;
  /** What the checkout has that Git ignores. A folder ends in a slash. */
  ignored(): Promise<string[]>;
  /** Which of these Git would ignore, whether they exist or not. */
  ignoredAmong(paths: string[]): Promise<string[]>;
}
