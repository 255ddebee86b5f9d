import { enclose } from '../records/enclosures.ts';
import type { Packet } from '../records/packet.ts';
import { excerpt } from './excerpt.ts';
import { bullets, fenced, paragraphs, section } from './markdown.ts';

const CONFLICTS_LENGTH = 8000;
const MESSAGE_LENGTH = 2000;

/** What a revision or a replay has to achieve beyond its tests. */
export function demandText(packet: Packet): string {
  const { demand, replay } = packet.contract;
  if (replay) return replayText(packet, replay);
  return section(
    'This phase revises finished work',
    demand &&
      'The mission has been carried out and committed, and the user now asks for the change above. Where the two disagree, the change holds. The tests pass already, so they cannot show that it was made: a judge reads each candidate, and one that does something else or only a part loses. New behaviour should come with a test.',
  );
}

function replayText({ enclosures }: Packet, replay: NonNullable<Packet['contract']['replay']>): string {
  const { message, conflicts, shown } = replay;
  const [upstream, checkpoint] = (['upstream', 'checkpoint'] as const).map((side) =>
    enclose(enclosures, `${side}.patch`, { from: replay.ancestor, to: shown[side] }),
  );
  return section(
    'This work is being rebased',
    `It was finished on an older base, and its commit is now being replayed on a newer one. What the new base changed is in ${upstream}, and what the commit changed is in ${checkpoint}. The result has to do what both meant, and nothing more.`,
    message && `The commit's message:\n\n${fenced(excerpt(enclosures, 'message.txt', message, MESSAGE_LENGTH))}`,
    conflicts.length > 0
      ? paragraphs(
          "Git could not merge these paths. HEAD has the new base's version of each, and every change that did merge.",
          fenced(excerpt(enclosures, 'conflicts.txt', conflicts.join('\n'), CONFLICTS_LENGTH)),
          bullets([
            'No conflict marker may remain.',
            'A file that one side deleted or renamed, or a binary one, has no markers. Decide which version stays, if any, and carry the other change to where it now belongs.',
            'A lockfile has to be made again from its merged manifest, with the package manager if it can run.',
          ]),
        )
      : 'Git merged the two without a conflict, and HEAD has the result.',
    "Adapt the work to the new base, and never undo the new base's changes to suit the work. Every test of either side stays as strict as it was. A judge reads each candidate for this.",
  );
}
