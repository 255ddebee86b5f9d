import { join } from 'node:path';
import { nanoid } from 'nanoid';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Files } from '../ports/files.ts';
import type { Records } from '../records/records.ts';
import type { Settings } from '../records/settings.ts';

/**
 * Effects adopt whatever they find under their keys, so a campaign that gives way takes its evidence with it. The user's
 * notes were about its mission, and stay only for the same one. Gives what the user is to be told.
 */
export function setAside(files: Files, state: string, records: Records, old: Settings, now: Settings): string[] {
  const { phases, final, arms, steering, replaced } = STATE_FOLDER;
  const id = nanoid(10);
  const takesNotes =
    files.read(join(state, steering.key('1.json'))) !== undefined &&
    missionOf(records, old) !== missionOf(records, now);
  for (const { name } of [phases, final, arms, ...(takesNotes ? [steering] : [])])
    files.move(join(state, name), join(state, replaced.key(id, name)));
  return takesNotes
    ? [`Your notes were for another mission, so no agent gets them. They are in ${replaced.key(id, steering.name)}.`]
    : [];
}

const missionOf = (records: Records, { source: { kind, ref } }: Settings): string =>
  (kind === 'plan' ? records.get('draft', ref).mission : records.get('text', ref)).replace(/\s+/g, ' ').trim();
