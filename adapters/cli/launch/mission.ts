import { existsSync } from 'node:fs';
import { CampaignError } from '../../../index.ts';
import { readTextFile, readTextStream } from '../../text/read-text-file.ts';

const MOST_MISSION_BYTES = 400_000;
// One word with a slash or a file's ending, or several that start from a root. No mission reads like that.
const PATH_SHAPE = /^(?:\S*[/\\]\S*|\S+\.[a-z][a-z\d]{0,7}|(?:~|\.{1,2})?\/[^\n]*\.(?:md|txt))$/i;

export const MISSION_HELP = 'what to achieve: the text, a file that holds it, or - for standard input';

/** The text itself, what is in the file that it names, or what standard input has. */
export async function missionOf(
  argument: string | undefined,
  { gate, plan }: { gate?: string; plan?: string },
): Promise<string | undefined> {
  if (argument !== undefined && (argument !== '-' || plan !== undefined))
    return existsSync(argument) || PATH_SHAPE.test(argument)
      ? readTextFile(argument, 'mission file', MOST_MISSION_BYTES)
      : argument;
  // A parent process may leave a pipe open for ever, so it is read only where nothing but the mission is missing.
  if (argument === undefined && (plan !== undefined || gate === undefined || process.stdin.isTTY)) return undefined;
  if (process.stdin.isTTY) process.stderr.write('Type the mission, and end it with Ctrl-D.\n');
  const mission = await readTextStream(process.stdin, 'mission on standard input', MOST_MISSION_BYTES);
  if (mission.trim()) return mission;
  if (argument === undefined) return undefined;
  throw new CampaignError('BAD_INPUT', 'Standard input is empty. Pipe the mission in, or give it as the argument.');
}
