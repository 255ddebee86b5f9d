import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { diskFiles } from '../disk/disk-files.ts';

/** The names at each level of a path. All that is below the last level is the campaign's. */
type Shape = RegExp[];

const ID = /^[\w-]{10}$/;
const ANY = /./;

// `--state` may name a folder that has the user's own files, even a `patches` or a `git`.
const SHAPES: Shape[] = [
  [/^(events\.jsonl|offer\.json|report\.(md|html))(\.draft)?$|^snapshot\.json\.draft$/],
  [/^arms$/, /(\.frontier|^queue)\.json(\.draft)?$/],
  [/^(baseline|planning)$/, ID],
  [/^final$/, /^\d{2,}-[a-z-]+$/],
  [/^git$/, /^(vault|inputs)\b/],
  [/^inbox$/, /^[\w-]{21}\.json(\.draft)?$/],
  [/^patches$/, /^[\da-f]{12}-[\da-f]{12}\.patch/],
  [/^phases$/, ANY, /^(squads|commander)$/],
  [/^probes$/, /^(gpt-.*|opus|fable)$/],
  [/^records$/, /^[\da-f]{64}\.json(\.draft)?$/],
  [/^replaced$/, ID, /^(phases|final|arms)$/],
  [/^workspaces$/, /^(slots|outputs|jobs)$/],
];

export interface CampaignFiles {
  /** Relative to the state folder. The snapshot and the lock are not among them. */
  paths: string[];
  /** The folders around them, innermost first. */
  folders: string[];
}

/** What a campaign has made in its state folder. No link is followed. */
export function campaignFiles(state: string): CampaignFiles {
  const found: CampaignFiles = { paths: [], folders: [] };
  const visit = (folder: string, [pattern, ...deeper]: Shape): void => {
    for (const name of diskFiles.list(join(state, folder)).filter((entry) => pattern?.test(entry))) {
      const path = join(folder, name);
      if (deeper.length === 0) found.paths.push(path);
      else if (lstatSync(join(state, path)).isDirectory()) {
        visit(path, deeper);
        found.folders.push(path);
      }
    }
  };
  for (const shape of SHAPES) visit('', shape);
  return found;
}
