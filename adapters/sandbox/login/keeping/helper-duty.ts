import { execFile } from 'node:child_process';
import { asObject, asText, parseJson } from '../../../text/json.ts';
import { complain, type Duty } from './duty.ts';
import type { Helper, Keeping } from './keeping.ts';
import { lend } from './loan-folder.ts';

const TIMEOUT_MS = 120_000;
/** After a failure, and between two runs that refusals cause. */
const PAUSE_MS = 10_000;
/** The AWS libraries want new credentials five minutes ahead. */
const MARGIN_MS = 5 * 60_000;

/** Runs a helper outside the sandbox, where its password manager is, and lends the job what it prints. */
export function helperDuty(helper: Helper, { folder, env }: Keeping): Duty {
  let dueAt = 0;
  let deafUntil = 0;
  return async (wasRefused) => {
    const startedAt = Date.now();
    const heedsRefusal = wasRefused && startedAt >= deafUntil;
    if (startedAt < dueAt && !heedsRefusal) return;
    if (heedsRefusal) deafUntil = startedAt + PAUSE_MS;
    const output = await run(helper, env);
    if (output) lend(folder, helper.name, output);
    dueAt = output ? Math.min(startedAt + helper.lifeMs, statedDue(output)) : Date.now() + PAUSE_MS;
  };
}

function statedDue(output: string): number {
  const printed = asObject(parseJson(output));
  const expiresAt = Date.parse(asText(asObject(printed.Credentials ?? printed).Expiration)) || Infinity;
  return Math.max(expiresAt - MARGIN_MS, Date.now() + PAUSE_MS);
}

function run({ name, argv: [program = '', ...args], cwd }: Helper, env: NodeJS.ProcessEnv): Promise<string> {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, env, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' }, (error, stdout) => {
      const hasFailed = error || !stdout.trim();
      // Neither the command nor its output is quoted, since either may hold a key.
      const cause = error ? `failed (${error.code ?? error.signal})` : 'printed nothing';
      if (hasFailed) complain(`Your ${name} ${cause}. Run it by hand to see why.`);
      resolve(hasFailed ? '' : stdout);
    }).stdin?.end();
  });
}
