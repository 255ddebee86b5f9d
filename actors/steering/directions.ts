import * as z from 'zod';
import { CampaignError } from '../../machines/errors.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Files } from '../ports/files.ts';

const directionSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('note'), text: z.string(), time: z.number() }),
  z.object({ type: z.literal('dismissal'), finding: z.string(), reason: z.string(), time: z.number() }),
]);

/** One thing that the user has told a campaign. */
export type Direction = z.infer<typeof directionSchema>;

/** The user's notes and dismissals, a numbered file for each. Any process may add one, and none ever changes. */
export interface Directions {
  /** Oldest first. */
  all(): Direction[];
  /** Durably adds what `next` makes of the others, if anything. It is asked again when another writer came first. */
  add(next: (earlier: Direction[]) => Direction | null): void;
}

export function openDirections(files: Pick<Files, 'read' | 'createDurably'>, state: string): Directions {
  const known: Direction[] = [];
  const nextPath = (): string => `${state}/${STATE_FOLDER.steering.key(`${known.length + 1}.json`)}`;

  function all(): Direction[] {
    for (let text = files.read(nextPath()); text !== undefined; text = files.read(nextPath()))
      known.push(parsed(text, nextPath()));
    return [...known];
  }

  return {
    all,
    add(next) {
      for (let taken = -1; ; taken = known.length) {
        const direction = next(all());
        if (known.length === taken) throw damaged(nextPath());
        if (!direction || files.createDurably(nextPath(), JSON.stringify(direction))) return;
      }
    },
  };
}

function parsed(text: string, path: string): Direction {
  try {
    return directionSchema.parse(JSON.parse(text));
  } catch {
    throw damaged(path);
  }
}

const damaged = (path: string): CampaignError =>
  new CampaignError(
    'BAD_STATE',
    `${path} should hold a note or a dismissal, and is damaged. Restore it from a backup, or delete it and those numbered after it.`,
  );
