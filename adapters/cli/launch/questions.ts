import { createInterface } from 'node:readline/promises';
import { GRANTS, type Grant } from '../../../index.ts';
import { print } from '../display/output.ts';

const GRANT_QUESTIONS: Record<Grant, string> = {
  commit: 'Commit each checkpoint to a new branch, campaign/NAME?',
  tag: 'Tag each checkpoint GOLD/ID?',
  push: 'Push that branch and its tags at the end?',
};

export const canAsk = (json?: boolean): boolean =>
  !json && process.stdin.isTTY && !process.stdin.readableEnded && process.stdout.isTTY;

/** Undefined when the user leaves instead of answering. */
export async function askGrants(): Promise<Grant[] | undefined> {
  print('Your checkout and your own branches are never changed. What may the campaign do?');
  const grants: Grant[] = [];
  for (const grant of GRANTS) {
    const isGranted = await confirm(`  ${GRANT_QUESTIONS[grant]}`);
    if (isGranted === undefined) return undefined;
    if (isGranted) grants.push(grant);
    else if (grant === 'commit') break;
  }
  return grants;
}

/** Only a typed yes is a yes. Undefined after Ctrl-C, Ctrl-D or SIGTERM. */
export async function confirm(question: string): Promise<boolean | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const leave = (): void => terminal.close();
  const left = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  process.once('SIGTERM', leave);
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => undefined), left]);
  process.off('SIGTERM', leave);
  leave();
  if (answer === undefined) print('');
  return answer === undefined ? undefined : /^y(es)?$/i.test(answer.trim());
}
