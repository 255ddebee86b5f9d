import { traceAhead } from '../parts/paths.ts';
import type { Subject } from '../parts/provision.ts';

/** bubblewrap's arguments for the working folder of a job that finds it at another path. */
export function workspaceMount({ command, confinement, shownAt }: Subject, makeScratch: () => string): string[] {
  const at = traceAhead(shownAt ?? command.cwd).path;
  const { sealsFolder, workspace } = confinement;
  if (!workspace?.layers.length) return [sealsFolder ? '--ro-bind' : '--bind', command.cwd, at];
  return overlayMount([command.cwd, ...workspace.layers], at, sealsFolder ? undefined : makeScratch());
}

/** An earlier layer wins. With `scratch`, an empty folder on the same file system, the first one takes all writes. */
export function overlayMount(layers: string[], at: string, scratch?: string): string[] {
  const sources = (folders: string[]) => folders.toReversed().flatMap((folder) => ['--overlay-src', folder]);
  const [top = '', ...lower] = layers;
  return scratch ? [...sources(lower), '--overlay', top, scratch, at] : [...sources(layers), '--ro-overlay', at];
}
