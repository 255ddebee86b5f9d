import { countSession, type Session } from './pytest-session.ts';
import type { FindRuns, PrintedRun } from './test-count.ts';

const OPENING = /= test session starts =+$/;
const SUMMARY =
  /^(=+ )?(?:no tests (?:ran|collected)|\d[\d/]* (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|tests? collected))\b.{0,300} in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;
const QUIET_PROGRESS = /^[.FEsxXRu,-]+ +\[ *\d+%\]$/;
const SECTION = /^=+ (ERRORS|FAILURES|short test summary info) =+$/;
const CAPTURED = /^-+ Captured /;

interface OpenSession extends Session {
  isQuiet: boolean;
  /** It is printing what a test printed, which may be a whole session. */
  isQuoting: boolean;
  isListing: boolean;
  inner?: OpenSession;
  summary?: number;
}

/** Finds where sessions begin and end. With -q there is no header, and with -qq no summary either. */
export const findPytestRuns: FindRuns = (lines, invocation) => {
  const runs: PrintedRun[] = [];
  const open: OpenSession[] = [];
  const begin = (start: number, isQuiet: boolean) =>
    open.push({ start, own: [], isQuiet, isQuoting: false, isListing: false });
  function close(summary?: number): void {
    const session = open.pop();
    const outer = open.at(-1);
    if (outer?.isQuoting) outer.inner = session && { ...session, summary };
    else if (session) runs.push(...countSession(session, lines, summary, invocation));
  }

  for (const [index, line] of lines.entries()) {
    const section = SECTION.exec(line)?.[1];
    const summary = SUMMARY.exec(line);
    const isProgress = QUIET_PROGRESS.test(line);
    const isOpening = OPENING.test(line);
    if ((isProgress || isOpening) && open.at(-1)?.isListing) close();
    const last = open.at(-1);
    const startsQuietly = last
      ? last.isQuoting && (isProgress || section === 'ERRORS')
      : isProgress || section || summary;
    if (isOpening || startsQuietly) begin(index, !isOpening);

    const session = open.at(-1);
    if (!session) continue;
    session.own.push(index);
    if (section) Object.assign(session, { isQuoting: false, isListing: section.startsWith('short') });
    else if (CAPTURED.test(line)) session.isQuoting = true;
    else if (summary && (summary[1] || session.isQuiet)) close(index);
  }

  const [outer] = open;
  if (!outer) return runs;
  // A quoted session that was cut short has taken the summary of the one that quoted it.
  if (outer.isQuoting && outer.inner)
    return runs.concat(countSession({ ...outer.inner, start: outer.start }, lines, outer.inner.summary, invocation));
  const toTheEnd = (run: PrintedRun) => (run.unfinished ? { ...run, end: lines.length } : run);
  return runs.concat(countSession(outer, lines, undefined, invocation).map(toTheEnd));
};
