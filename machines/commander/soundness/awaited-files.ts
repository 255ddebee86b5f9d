import { isWithin } from '../../paths.ts';
import { readCommands } from '../../round/command-files.ts';
import { matchPaths, normalizePath } from '../../round/path-patterns.ts';
import { isTestFile, RUNNER_CONFIGURATION } from '../../round/test-conventions.ts';
import { commandFromTop, globsFromTop } from '../folder.ts';
import type { Phase, Plan } from '../plan.ts';

const isConfiguration = matchPaths(RUNNER_CONFIGURATION);

/** The part of a glob before its first wildcard, as a path. */
export const fixedPartOf = (glob: string): string => normalizePath(glob.replace(/(^|\/)[^/]*[*?{].*/s, ''));

/** The files inside `owns` that a phase's fitness names, and that are still to be written. Being named does not protect them. */
export function awaitedFiles(plan: Pick<Plan, 'folder'>, phase: Phase, files: string[]): string[] {
  const owns = globsFromTop(plan, phase.owns);
  const [isOwned, isListed] = [matchPaths(owns), matchPaths(globsFromTop(plan, phase.protects))];
  const top = normalizePath(plan.folder ?? '');
  const folders = owns.map(fixedPartOf).filter((folder) => !isWithin(top, folder) && folder !== '');
  return [...readCommands([commandFromTop(plan, phase.fitness)]).paths].filter((path) => {
    if (!/^\w[\w./-]*$/.test(path) || !isOwned(path) || isListed(path) || isTestFile(path) || isConfiguration(path))
      return false;
    // `python -m pytest` also names pytest.py, which would stand in for the runner.
    const typed = top && isWithin(path, top) ? path.slice(top.length + 1) : path;
    const isSpeltOut = /\/|\.[a-z]/i.test(typed) && phase.fitness.includes(typed);
    if (!isSpeltOut && !folders.some((folder) => isWithin(path, folder))) return false;
    // Nor may tools/check stand in for tools/check.js, or the other way round.
    const stem = path.replace(/(?:\/__main__)?\.\w+$/, '');
    const rivals = isSpeltOut ? [path] : [path, stem];
    const isPackageEntry = path.endsWith('/__main__.py');
    return !files.some(
      (file) =>
        file === path ||
        rivals.some((rival) => file.startsWith(`${rival}.`) || (!isPackageEntry && isWithin(file, rival))),
    );
  });
}
