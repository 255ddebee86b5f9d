import { accessSync, constants, lstatSync } from 'node:fs';
import { isWithin } from '../../../machines/paths.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import { namesIn, traceAhead } from '../parts/paths.ts';
import type { Subject } from '../parts/provision.ts';
import { sourceInInstallation } from './settings/sources.ts';
import { type SettingsFile, settingsAt } from './settings/user-settings.ts';
import { surveyOf } from './survey.ts';
import { MIXED_FOLDERS } from './system.ts';
import type { SandboxView } from './view.ts';

// Each costs a mount, and too many would keep every job from starting.
const MOST_MASKS = 500;

export interface Masks {
  /** The settings in the folders that are shown, of which the job is to get copies. */
  settings: SettingsFile[];
  /** Folders with more secrets than can be covered. */
  hiddenWhole: string[];
}

/** Covers the secrets in every folder that is shown whole and that the user did not list. */
export function maskSecrets(view: SandboxView, { command, home }: Subject, isOwn: (path: string) => boolean): Masks {
  const mixed = MIXED_FOLDERS.flatMap((folder) => namesIn(folder).map((name) => `${folder}/${name}`));
  const folders = new Set([...view.uncoveredFolders(), ...mixed.filter(view.isShownUnasked)]);
  // Each job has a workspace of its own, and all of it is the job's to read.
  const surveys = [...folders]
    .filter((folder) => !isWithin(folder, traceAhead(command.cwd).path))
    .map((folder) => {
      const { secrets, closed, settings } = surveyOf(folder, mixed.includes(folder) ? 'anything' : 'installation');
      return { folder, settings, masks: [...secrets, ...closed.filter((path) => !isOwn(path))].filter(holdsText) };
    });
  const masked = new Set<string>();
  const hiddenWhole: string[] = [];
  for (const { folder, masks } of surveys.sort((a, b) => a.masks.length - b.masks.length)) {
    if (new Set([...masked, ...masks]).size > MOST_MASKS) hiddenWhole.push(folder);
    else for (const path of masks) masked.add(path);
  }
  for (const folder of hiddenWhole) view.withhold(folder);
  for (const path of masked) view.cover(path);
  const settings = [...new Set(surveys.flatMap(({ settings }) => settings))]
    .filter(view.isShownUnasked)
    .flatMap((path) => {
      const source = sourceInInstallation(path);
      return (source && settingsAt(path, source, home)) ?? [];
    });
  return { settings, hiddenWhole };
}

/** A survey may be a minute old, and a mount on a file that has gone keeps the sandbox from starting. */
function holdsText(path: string): boolean {
  const stats = orUndefined(() => lstatSync(path));
  return Boolean(stats?.isFile() && stats.size > 0 && orUndefined(() => accessSync(path, constants.R_OK) ?? true));
}
