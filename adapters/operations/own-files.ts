import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';

export interface CampaignFiles {
  /** Relative to the state folder. The snapshot and the lock are not among them. */
  paths: string[];
  /** The folders around them, innermost first. */
  folders: string[];
}

/** What a campaign has made in its state folder. No link is followed. */
export function campaignFiles(state: string): CampaignFiles {
  const found: CampaignFiles = { paths: [], folders: [] };
  const visit = (path: string, [pattern, ...deeper]: RegExp[]): void => {
    const stats = lstatSync(join(state, path), { throwIfNoEntry: false });
    if (stats && !pattern) found.paths.push(path);
    if (!pattern || !stats?.isDirectory()) return;
    for (const name of diskFiles.list(join(state, path))) if (pattern.test(name)) visit(join(path, name), deeper);
    found.folders.push(path);
  };
  for (const area of Object.values(STATE_FOLDER)) {
    if (area !== STATE_FOLDER.snapshot && area !== STATE_FOLDER.lock) visit(area.name, area.levels);
    if (area.levels.length === 0) visit(`${area.name}.draft`, []);
  }
  return found;
}
