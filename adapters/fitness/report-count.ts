import type { TallyFormat, TestNames } from '../../machines/round/tally.ts';
import { noTally, type SourceReading } from './fitness-line.ts';
import type { TestCount } from './formats/test-count.ts';
import { isHelper, isWholeFile } from './formats/whole-files.ts';
import { withoutWorkspacePaths } from './workspace-paths.ts';

const NAME_CHARACTERS = 300;

/** What a count amounts to. `spaced` names the workspace's scripts that have a space in their path. */
export function reportCount(count: TestCount, format: TallyFormat, spaced: Set<string> | undefined): SourceReading {
  const { passed, failed, skipped, surplus, topLevel, failures, unfinished } = count;
  const files = topLevel.filter((name) => isWholeFile(name, passed + failed, spaced));
  const tests = Math.max(passed - files.length, 0);
  const emptied = files.find((file) => !isHelper(file));
  const total = tests + failed;
  const tally = { passed: tests, total, metric: null, format, ...(surplus > 0 && { leastTotal: total - surplus }) };
  if (failed === 0 && unfinished) return noTally(`The test run did not finish: ${unfinished}.`, tally);
  if (failed === 0 && emptied)
    return noTally(`${emptied} ended without reporting any test. Nothing that it loads may exit the process.`, tally);
  return {
    tally,
    names: stableNames(count.names, new Set(files)),
    ...(failed > 0 && { failures }),
    ...(skipped > 0 && { skipped }),
  };
}

/** Passes of one name are numbered, so that none can go missing. A failure may just be reported twice. */
function stableNames(names: TestNames, files: Set<string>): TestNames | undefined {
  const stable = (name: string) => withoutWorkspacePaths(name).slice(0, NAME_CHARACTERS);
  const seen = new Map<string, number>();
  const passed = names.passed
    .filter((name) => !files.has(name) && !files.has(name.slice(name.indexOf(' > ') + 3)))
    .map(stable)
    .map((name) => {
      const number = (seen.get(name) ?? 0) + 1;
      seen.set(name, number);
      return number === 1 ? name : `${name} #${number}`;
    });
  const failed = [...new Set(names.failed.map(stable))].filter((name) => !seen.has(name));
  return passed.length + failed.length > 0 ? { passed, failed } : undefined;
}
