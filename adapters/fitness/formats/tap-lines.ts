export const STRUCTURE =
  /^(?: {4}){0,64}(?:(?:not )?ok(?: (?!\s*\t)|$)|\d+\.\.\d+(?:$|\s+#)|# Subtest\b|[{}]$|bail out!)/i;
export const PLAN = /^\d+\.\.(\d+)/;
const POINT = /^( *(?:not )?ok)(?: (\d+)(?= |$))?/;
const KEPT_CHARACTERS = 400;

/** The lines of each run, fit for the parser. Test numbers go, since Node 20 repeats them. */
export const tapRuns = (lines: string[]): string[][] =>
  splitRuns(keepStructure(lines))
    .filter(
      (run) => run.length === 0 || run.some((line) => PLAN.test(line) || /^bail out!/i.test(line) || numberOf(line)),
    )
    .map((run) => withoutStrays(run).map((line) => line.replace(POINT, '$1')));

const numberOf = (line: string): number => Number(POINT.exec(line)?.[2] ?? 0);

/** mocha lets a test print "ok". Where the numbered points alone fill the plan, the others were never results. */
function withoutStrays(run: string[]): string[] {
  const hasSubtests = run.some((line) => /^ +\d+\.\./.test(line) || line.startsWith('# Subtest'));
  if (hasSubtests) return run;
  let points = 0;
  const kept = run.filter((line) => {
    const isNext = !line.startsWith(' ') && numberOf(line) === points + 1;
    if (isNext) points += 1;
    return isNext || PLAN.test(line) || /^(?:not ok \d|bail out!)/i.test(line);
  });
  return points > 0 && run.some((line) => Number(PLAN.exec(line)?.[1]) === points) ? kept : run;
}

/** Drops diagnostics and chatter, on which the parser is slow and can stall. */
function keepStructure(lines: string[]): string[] {
  const kept: string[] = [];
  let yamlIndent: string | undefined;
  let followsPoint = false;
  const editLast = (edit: (line: string) => string) => kept.push(edit(kept.pop() ?? ''));

  for (const line of lines) {
    // vitest does not indent the later lines of an error message.
    if (yamlIndent !== undefined && (line.startsWith(yamlIndent) || /^ *not ok/.test(kept.at(-1) ?? ''))) {
      const content = line.startsWith(yamlIndent) ? line.slice(yamlIndent.length) : '';
      if (content === '...') yamlIndent = undefined;
      // node:test prints a suite with nothing in it like a test.
      else if (content === "type: 'suite'" && /^ *ok\b/.test(kept.at(-1) ?? '') && kept.at(-2)?.includes('# Subtest'))
        editLast((point) => point.replace(/ok.*/, 'ok # SKIP'));
      continue;
    }
    yamlIndent = followsPoint ? /^( +)---$/.exec(line)?.[1] : undefined;
    // Before diagnostics, a brace ends the test's name and opens no block.
    if (yamlIndent !== undefined) editLast((point) => point.replace(/\{$/, '{.'));
    followsPoint = false;
    if (!STRUCTURE.test(line) && !line.startsWith('TAP version ')) continue;
    followsPoint = POINT.test(line);
    kept.push(shorten(line));
  }
  return kept;
}

/** A directive stands at the end of its line. */
function shorten(line: string): string {
  const short =
    line.length > 2 * KEPT_CHARACTERS ? line.slice(0, KEPT_CHARACTERS) + line.slice(-KEPT_CHARACTERS) : line;
  return short.replace(/[\u2028\u2029]/g, ' ');
}

function splitRuns(lines: string[]): string[][] {
  const runs: string[][] = [];
  let run: string[] | undefined;
  let hasPlan = false;
  for (const line of lines) {
    const isVersion = line.startsWith('TAP version ');
    const isPlan = PLAN.test(line);
    if (!run || isVersion || (isPlan && hasPlan)) {
      run = [];
      runs.push(run);
      hasPlan = false;
    }
    if (!isVersion) run.push(line);
    hasPlan ||= isPlan;
    if (isPlan && run.length > 1) run = undefined;
  }
  return runs;
}
