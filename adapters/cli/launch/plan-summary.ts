import type { CampaignOverview } from '../../../index.ts';
import { counted, grouped } from '../../text/figures.ts';
import { plainText } from '../../text/plain-text.ts';
import { byteSize, inline } from '../display/words.ts';

/** What the user says yes to. */
export function planSummary({ name, phases, commands, worstCase }: CampaignOverview): string[] {
  return [
    '',
    `Plan ${name}`,
    ...phases.flatMap(({ id, objective, lineages }, index) => [
      `  ${index + 1}. ${id}: ${inline(objective)}`,
      `     lineages: ${lineages.join(', ')}`,
    ]),
    'Commands that it will run',
    ...commands.map((command) => `  $ ${visible(command).replaceAll('\n', '\n  > ')}`),
    ...(worstCase
      ? [
          `Worst case: ${counted(worstCase.calls, 'unit call')}, ${counted(worstCase.hours, 'hour')}, ${byteSize(worstCase.diskBytes)} of disk`,
          `With no repair: ${grouped(worstCase.cleanCalls)} unit calls`,
        ]
      : []),
  ];
}

/** Stripping an escape sequence would hide the part of a command that is inside it, so it is spelled out. */
const visible = (command: string): string =>
  [...command].map((mark) => plainText(mark) || `\\u{${mark.codePointAt(0)?.toString(16)}}`).join('');
