import { createScriptedAgents, startRebase, startRevision } from '../../index.ts';
import { planOf } from './arithmetic.js';
import { createArena, runScripted, solving } from './campaigns.js';
import { git, writeFiles } from './scratch.js';

/** A complete campaign, and what a user does with one. */
export async function finishCampaign({ plan = planOf(), files, script = solving, before, ...options } = {}) {
  const arena = createArena(files);
  const { repo, state } = arena;
  before?.(arena);
  const { status, message } = await runScripted(arena, script, { plan, ...options });
  if (status !== 'complete') throw new Error(message);

  const sequel = (start) => async (given, script) => {
    const turns = [];
    const agents = createScriptedAgents((turn) => {
      if (turn.round ?? turn.question) turns.push(turn);
      return script?.(turn, run);
    });
    const run = start({ state, ...given, ports: { agents } });
    const events = [];
    for await (const event of run.events) events.push(event);
    const eventsOf = (type) => events.filter((event) => event.type === type);
    return { ...(await run.result), turns, eventsOf };
  };
  return {
    ...arena,
    revise: sequel(startRevision),
    rebase: sequel(startRebase),
    refs: (family = 'refs') => git(repo, 'for-each-ref', '--format=%(refname:short) %(objectname)', family),
    messages: (range) => git(repo, 'log', '--format=%B', range),
    /** Commits to the user's branch. Null deletes a file. */
    advance(changes) {
      const entries = Object.entries(changes);
      for (const [path] of entries.filter(([, text]) => text === null)) git(repo, 'rm', '-q', path);
      writeFiles(repo, Object.fromEntries(entries.filter(([, text]) => text !== null)));
      git(repo, 'add', '-A');
      git(repo, 'commit', '-qm', 'Move on');
      return git(repo, 'rev-parse', 'HEAD');
    },
  };
}

/** A script whose units write `filesOf(unit, turn)` in every round of code. */
export const writing = (filesOf) => (turn) =>
  ['generate', 'integrate', 'repair'].includes(turn.round) ? { files: filesOf(turn.unit, turn) } : undefined;

/** Why each unit lost the first round of a run. */
export const reasonsIn = ({ eventsOf }) =>
  Object.fromEntries(eventsOf('round.ended')[0].ranking.map(({ unit, reason }) => [unit, reason]));
