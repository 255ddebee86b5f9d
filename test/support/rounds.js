import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Stops a campaign once a round of this kind has ended, and gives that round's key and results by unit. */
export async function stopAfterRound(run, kind = 'generate') {
  let round;
  for await (const event of run.events) {
    if (event.type === 'round.started' && event.kind === kind) round ??= event.round;
    if (event.type !== 'round.ended' || event.round !== round) continue;
    await run.stop();
    return { round, results: Object.fromEntries(event.ranking.map((result) => [result.unit, result])) };
  }
  throw new Error(`No ${kind} round ended: ${(await run.result).message}`);
}

/** The mode and hash of each file of a checkout, in .git too, but for the objects and refs that a checkpoint adds. */
export function checkoutBytes(root) {
  const paths = readdirSync(root, { recursive: true }).filter(
    (path) =>
      !/(^|\/)\.git\/(objects|(logs\/)?refs\/(heads\/campaign|tags\/GOLD))\//.test(path) &&
      lstatSync(join(root, path)).isFile(),
  );
  const hashOf = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');
  return Object.fromEntries(
    paths.map((path) => [path, `${lstatSync(join(root, path)).mode} ${hashOf(join(root, path))}`]),
  );
}
