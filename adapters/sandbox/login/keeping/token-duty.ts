import { existsSync, rmSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { orUndefined } from '../../../errors/or-undefined.ts';
import { complain, type Duty } from './duty.ts';
import { type Keeping, type Renewal, TOKENS_NAME } from './keeping.ts';
import { lend } from './loan-folder.ts';
import { renew } from './renew.ts';
import { readTokens, type Tokens } from './token-files.ts';

/** A minute ahead of the programs' own margin, so that the user's open session finds the work done. */
const MARGIN_MS = 6 * 60_000;
/** Between two renewals by one job, whatever its agent prints. */
const PAUSE_MS = 60_000;

/** Copies the user's login into the job's folder whenever it changes. Nothing ever goes the other way. */
export function tokenDuty(renewal: Renewal, { folder, env }: Keeping): Duty & { stop(): void } {
  let lent: string | undefined;
  let pausedUntil = 0;

  function copy(): Tokens | undefined {
    const tokens = readTokens(renewal);
    const text = tokens && JSON.stringify(tokens.lent);
    if (text && text !== lent) {
      lend(folder, TOKENS_NAME, text);
      // A refusal that is heard now was of the token before.
      if (lent) pausedUntil = Date.now() + PAUSE_MS;
      lent = text;
    } else if (!existsSync(renewal.path)) {
      rmSync(join(folder, TOKENS_NAME), { force: true });
      lent = undefined;
    }
    return tokens;
  }

  async function duty(wasRefused: boolean): Promise<void> {
    const access = copy()?.access;
    if (!access || Date.now() < pausedUntil) return;
    if (!wasRefused && access.expiresAt > Date.now() + MARGIN_MS) return;
    try {
      await renew(renewal, access.token, env);
    } finally {
      pausedUntil = Date.now() + PAUSE_MS;
    }
    if ((copy()?.access?.token ?? access.token) === access.token)
      complain(`${renewal.program} could not refresh the login in ${renewal.path}. Run it by hand, and log in again.`);
  }

  // A refresh may revoke the token that the agent holds, so it should not wait for the next round.
  const watcher = orUndefined(() => watch(dirname(renewal.path), () => orUndefined(copy)).on('error', () => {}));
  return Object.assign(duty, { stop: () => watcher?.close() });
}
