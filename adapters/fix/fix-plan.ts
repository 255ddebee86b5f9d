import { posix } from 'node:path';
import { oneLine } from '../../actors/text/plain-text.ts';
import { NO_GATE, type PlanInput } from '../../machines/commander/plan.ts';

const LONGEST_SLUG = 36;
const LONGEST_TITLE = 200;
// The command is often the whole suite, which a phase's usual three minutes would cut short.
const DEFAULT_TIMEOUT = '10m';
/** They may be secret, and the title becomes a commit's subject. */
const LEADING_VARIABLES = /^(?:\w+=(?:"[^"]*"|'[^']*'|[^\s"'$`]*)\s+)+(?=\w)/;
const FILLERS = /^(cd|env|run|exec|npx|bunx|sh|bash|timeout|\d+)$/;

/** What the user says about a fix, beside its command and its name. */
export interface FixTerms {
  /** A command that is green now and must stay green. */
  gate?: string;
  /** A command that may be red now, whose passing tests must go on passing. Left out, it is the project's own, and `false` is none. */
  suite?: string | false;
  /** A command that may be red now, and must be green at the end. */
  finalGate?: string;
  /** Prepares a workspace. Left out, it is proposed from the lockfiles, and `false` is none. */
  setup?: string | false;
  /** Ignored files that each workspace gets a copy of. */
  include?: string[];
  /** Paths or globs that units may change. Default: the whole repository, less its tests and what runs them. */
  owns?: string[];
  /** How long one run of `command` may take, such as `30m`. Default: `10m`. */
  timeout?: string | number;
}

/** One phase of one lineage. `folder` is where the command starts, from the top of the checkout. */
export function fixPlan(command: string, name: string, folder: string, terms: FixTerms): PlanInput {
  const { gate = NO_GATE, suite, finalGate, setup, include, owns, timeout = DEFAULT_TIMEOUT } = terms;
  const title = `Make \`${oneLine(command.replace(LEADING_VARIABLES, '') || command, LONGEST_TITLE)}\` pass.`;
  const id = `make-${slugOf(command)}-pass`;
  return {
    name,
    mission: title,
    gate,
    suite: suite || undefined,
    finalGate,
    setup: setup === false ? undefined : setup,
    include,
    limits: { fitnessTimeout: timeout },
    phases: [
      {
        id: id === name.toLowerCase() ? `${id}-phase` : id,
        objective: `${title} Find out why it fails, and mend that cause. Keep all other behaviour as it is.`,
        // A package's tests often fail for a fault in its neighbour.
        owns: owns ?? [posix.join(posix.relative(`/${folder}`, '/'), '**')],
        fitness: command,
        lineages: [{ id: 'direct', brief: 'The smallest change that is right for every input, tested or not.' }],
      },
    ],
  };
}

/** The telling words of a command, fit for a ref. Options and variables are left out, since their values may be secret. */
export function slugOf(command: string): string {
  const words = command
    .replace(/\w+=(?:"[^"]*"|'[^']*'|\S*)/g, ' ')
    .split(/\s+/)
    .filter((word) => !word.startsWith('-'))
    .flatMap(
      (word) =>
        posix
          .basename(word)
          .toLowerCase()
          .replace(/\.[a-z]{1,4}(?=$|:|["'])/, '')
          .match(/[a-z\d]+/g) ?? [],
    )
    .filter((word) => !FILLERS.test(word));
  const slug = [...new Set(words)].join('-');
  const cut = slug.length > LONGEST_SLUG ? slug.slice(0, LONGEST_SLUG + 1).replace(/-[^-]*$|.$/, '') : slug;
  return cut || 'tests';
}
