import { shellCommand } from '../shell-command.ts';

export const PROBE_LIMITS = { perUnit: 5, length: 2000, outputBytes: 4000 } as const;

/** Linux takes 128 KiB in one argument. */
const SCRIPT_BYTES = 120_000;

/** What a probe printed, or null where it failed. */
export type Output = string | null;

export interface ProbeRun {
  output: Output;
  hung: boolean;
}

/** The first probe of every unit, then the second, so that running out of time or room silences no unit. */
export function probesInTurn(byUnit: string[][]): string[] {
  const turns = Array.from({ length: PROBE_LIMITS.perUnit }, (_, nth) => byUnit.flatMap((own) => own[nth] ?? []));
  let room = SCRIPT_BYTES;
  return [...new Set(turns.flat())].filter((probe) => {
    room -= new TextEncoder().encode(callOf(probe)).length;
    return room > 0;
  });
}

/**
 * One sh script that runs each probe on the files as they were committed, and frames what it printed. A job for each
 * would cost more than most probes do.
 */
export const probeScript = (probes: string[], secondsEach: number): string => `
out=$(mktemp -d) && n=0 && top=$(pwd -P) && echo "top $top"
head=$(git --git-dir=.git rev-parse HEAD) && branch=$(cat .git/HEAD)
probe() {
  n=$((n + 1))
  bash -c ${shellCommand(runnerOf(secondsEach))} probe "$1" </dev/null >"$out/$n" 2>/dev/null
  code=$?
  { head -c ${PROBE_LIMITS.outputBytes} "$out/$n"; echo; } | LC_ALL=C sed 's/^/|/'
  echo "exit $code"
  rm -f "$out/$n"
  echo "$branch" >.git/HEAD
  git --git-dir=.git --work-tree=. reset -q --hard "$head" && git --git-dir=.git --work-tree=. clean -qfd
}
${probes.map(callOf).join('')}rmdir "$out"
exit 0`;

/** Job control gives the probe a process group, so that nothing it started outlives it. */
const runnerOf = (seconds: number): string => `set -m
ulimit -f 1000000
sh -c "$1" & pid=$!
(sleep ${seconds}; kill -9 -$pid) >/dev/null & timer=$!
wait $pid; code=$?
kill -9 -$pid -$timer
exit $code`;

/** The runs that the script got through. The workspace's path differs by candidate, so it is left out. */
export function runsIn(log: string): ProbeRun[] {
  const top = /^top (.+)/.exec(log)?.[1];
  const runs: ProbeRun[] = [];
  let lines: string[] = [];
  for (const line of log.split('\n')) {
    if (line.startsWith('|')) lines.push(line.slice(1));
    if (!/^exit \d+$/.test(line)) continue;
    const text = lines.join('\n').trimEnd();
    runs.push({ output: line !== 'exit 0' ? null : top ? text.replaceAll(top, '.') : text, hung: line === 'exit 137' });
    lines = [];
  }
  return runs;
}

const callOf = (probe: string): string => `${shellCommand('probe', probe)}\n`;
