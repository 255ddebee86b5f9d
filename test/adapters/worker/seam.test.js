import { expect, test } from 'vitest';
import { runCampaign } from '../../../actors/campaign/run-campaign.ts';
import { createRepository } from '../../../adapters/git/user-repository.ts';
import { createVault } from '../../../adapters/git/vault.ts';
import { createRefClaims } from '../../../adapters/operations/ref-claims.ts';
import { launchOf } from '../../../adapters/wiring/campaign-options.ts';
import { portsOf } from '../../../adapters/wiring/ports.ts';
import { createLocalWorker } from '../../../adapters/worker/local-worker.ts';
import { createScriptedAgents } from '../../../index.ts';
import { phaseOf, planOf, solution } from '../../support/arithmetic.js';
import { createArena } from '../../support/campaigns.js';

/** A worker that is reached as one on another machine would be: only through JSON. */
function overWire(worker, wire) {
  const send = (value) => JSON.parse(wire[wire.push(JSON.stringify(value) ?? 'null') - 1]);
  const agentCall = (name) => async (order, signal) => {
    const running = await worker[name](send(order), signal);
    return running && { ...send(running), wait: async (waiting) => send(await running.wait(waiting)) };
  };
  return {
    ...Object.fromEntries(['runAgent', 'findAgent', 'endAgent'].map((name) => [name, agentCall(name)])),
    runChecks: async (trial, signal) => send(await worker.runChecks(send(trial), signal)),
    warn: (...words) => worker.warn(...send(words)),
    endAll: (key) => worker.endAll(send(key)),
    release: (key) => worker.release(send(key)),
    hasQueue: worker.hasQueue,
  };
}

test('a campaign completes with only JSON crossing the seam, and no local path in it', async () => {
  const arena = createArena();
  const { repo, state, root } = arena;
  const rounds = new Set();
  const agents = createScriptedAgents(({ round, unit, cwd }) => {
    rounds.add(round);
    if (round === 'generate') return { files: { 'src/double.sh': 'echo $((\n' } };
    if (round === 'repair') return { files: solution('double', rounds.has('refute') ? 'mended' : unit) };
    const finding = {
      title: 'Unmarked',
      detail: '',
      path: `${cwd}/src/double.sh`,
      line: 1,
      reproducer: 'grep mended "$PWD/src/double.sh" "$PWD/none" -q',
    };
    return round === 'refute' ? { answer: { findings: [finding] } } : undefined;
  });
  const plan = planOf([phaseOf('double', ['direct'], { fitness: 'sh "$PWD/test/check.sh" double' })]);
  const ports = portsOf({});
  const vault = createVault({ repo, state });
  const wire = [];
  const worker = overWire(createLocalWorker({ state, vault, agents, jobs: ports.jobs }), wire);

  const { status } = await runCampaign({
    ports,
    launch: () => launchOf({ repo, state, plan, allow: ['commit'] }, false),
    openRepository: (folder) => ({ ...createRepository({ folder, state }), ...createRefClaims(state, folder) }),
    openWorker: async () => ({ worker, vault }),
  }).result;

  expect(status).toBe('complete');
  expect(arena.show('src/double.sh')).toContain('mended');
  expect([...rounds]).toEqual(expect.arrayContaining(['generate', 'repair', 'judge', 'refute', 'advise']));
  expect(wire.some((message) => message.includes('grep: none: No such file'))).toBe(true);
  expect(wire.filter((message) => message.includes(root))).toEqual([]);
});
