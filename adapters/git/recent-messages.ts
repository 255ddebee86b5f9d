import { RECENT_COMMITS } from '../../machines/messages/style.ts';

const LONGEST = 400;

/** The start of each recent commit's message, latest first. `ask` runs Git, and gives nothing if that fails. */
export async function recentMessages(
  ask: (args: string[]) => Promise<string | undefined>,
  commit: string,
): Promise<string[]> {
  const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%B%x00'];
  const listed = await ask(['rev-list', '--no-merges', `--max-count=${RECENT_COMMITS}`, ...format, commit, '--']);
  return (listed ?? '').split('\0').flatMap((message) => message.trim().slice(0, LONGEST) || []);
}
