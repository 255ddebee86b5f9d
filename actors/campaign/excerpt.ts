import type { TrialResult } from '../ports/worker.ts';
import { plainText } from '../text/plain-text.ts';

const QUOTED_FAILURES = 3;
const LINES_PER_FAILURE = 7;
const LINES_OF_OUTPUT = 8;
const LONGEST_LINE = 200;

/** Stack frames, timings, rules and a runner's bookkeeping. */
const NOISE = [
  /^[\s#\-=_.⎯─|}]*$/,
  /^\s*(duration_ms|type|failureType|code|name|operator|exitCode|signal|generatedMessage|diff):/,
  /^\s*(error|stack): ([|>]-?|'test failed')$/,
  /^[\s#]*at .*(:\d+|<anonymous>|native|index \d+)\)?( \{)?$/,
  /^[\s#]*(Node\.js v\d|(Compiling|Checking|Downloaded|Finished) \S+ (v\d|profile))/,
  /\bnode:(internal|async_hooks)\b/,
  /^\s*(note: run with `RUST_BACKTRACE|npm (error|ERR!|notice)|Traceback \(most recent)/,
  /^(# (Subtest:|(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) \d)|TAP version|1\.\.\d|ok \d|FITNESS )/,
];
const COMPLAINT = /(Error|Exception)\b|\berror\b|\bpanic(ked)?\b|^\s*FAIL|: (undefined|cannot|.*not found)\b/;
/** All that Node's runner reports of a file that does not load. The cause is in what the file printed. */
const SAYS_NOTHING = /^\s*(error: )?'test failed'$/m;

/** The few lines of a red run that say what went wrong. */
export function excerptOf({ failures = [], output }: Pick<TrialResult, 'failures' | 'output'>): string[] {
  const telling = failures.filter((text) => !SAYS_NOTHING.test(text) && !/subtestsFailed/.test(text));
  const quoted = telling.slice(0, QUOTED_FAILURES).map((text) => linesOf(text.replace(/^\s*stack: [|>].*/ms, '')));
  // A failure of one line is only its name.
  const lines = quoted.some((each) => each.length > 1)
    ? quoted.flatMap((each) => each.slice(0, LINES_PER_FAILURE))
    : [...new Set([...quoted.flat(), ...gistOf([output.stderr, output.stdout].map(linesOf))])];
  return lines.map(shortened);
}

/** A compiler's first error is the one that matters. With no error in sight, the end of the output is. */
function gistOf(streams: string[][]): string[] {
  for (const lines of streams) {
    const first = lines.findIndex((line) => COMPLAINT.test(line));
    if (first >= 0) return lines.slice(Math.max(first - 3, 0)).slice(0, LINES_OF_OUTPUT);
  }
  const spoken = streams.filter((lines) => lines.length > 0);
  return spoken.toReversed().flatMap((lines) => lines.slice(-LINES_OF_OUTPUT / spoken.length));
}

const linesOf = (text: string): string[] =>
  plainText(text)
    .split(/[\n\u2028\u2029]/)
    .map((line) => line.slice(0, LONGEST_LINE * 4).trimEnd())
    .filter((line) => !NOISE.some((noise) => noise.test(line)));

function shortened(line: string): string {
  const letters = [...line];
  return letters.length > LONGEST_LINE ? `${letters.slice(0, LONGEST_LINE - 1).join('')}…` : line;
}
