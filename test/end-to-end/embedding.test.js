import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createActor, sendTo, setup, toPromise } from 'xstate';
import { campaignActor, createScriptedAgents, startCampaign } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving, startScripted, until } from '../support/campaigns.js';
import { projectRoot } from '../support/scratch.js';

// Each has to exit by itself, which also shows that the library leaves no handle open.
test.each([
  ['campaign', /^pending-checkpoint - .*\nGOLD\/say-hello \w+\nGOLD\/greeting \w+\ncomplete\n$/],
  ['child-machine', /^checkpoint \w+\ncheckpoint \w+\ninspected: .*commander supervisor round arbiter.*\nbuilt\n$/],
  ['round', /^unit 10: Hurrah{10}\n$/],
])('the example %s runs, and prints nothing but its own lines', async (name, output) => {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [
    join(projectRoot, `reference/examples/${name}.mjs`),
  ]);
  expect([stdout, stderr]).toEqual([expect.stringMatching(output), '']);
});

test('two campaigns share a process and a repository, and add no signal handler', async () => {
  const arena = createArena();
  const handlers = () => ['SIGINT', 'SIGTERM', 'exit'].map((name) => process.listenerCount(name));
  const before = handlers();

  const results = await Promise.all([
    runScripted(arena, solving, { plan: planOf() }),
    runScripted({ ...arena, state: `${arena.state}-2` }, solving, {
      plan: planOf([phaseOf('triple')], { name: 'products' }),
    }),
  ]);

  expect(results.map(({ status }) => status)).toEqual(['complete', 'complete']);
  expect(arena.show('src/triple.sh', 'campaign/products')).toBe(solution('triple')['src/triple.sh'].trim());
  expect(arena.show('src/triple.sh')).toBe('echo 0');
  expect(handlers()).toEqual(before);
});

test('an aborted signal stops a campaign, and its last event says so', async () => {
  const aborted = new AbortController();
  const { run, turns } = startScripted(createArena(), ({ round }) => (round ? new Promise(() => {}) : undefined), {
    plan: planOf(),
    signal: aborted.signal,
  });
  await until(() => turns.some(({ round }) => round));
  aborted.abort();

  expect((await run.result).status).toBe('stopped');
  let last;
  for await (const event of run.events) last = event;
  expect(last).toMatchObject({ type: 'campaign.ended', status: 'stopped', time: expect.any(Number) });
});

function outcomeInParent(input) {
  const parent = setup({ actors: { campaign: campaignActor } }).createMachine({
    initial: 'running',
    states: {
      running: {
        invoke: { id: 'child', src: 'campaign', input, onDone: 'over', onError: 'over' },
        on: { 'phase.started': { actions: sendTo('child', { type: 'stop' }) } },
      },
      over: { type: 'final', output: ({ event }) => event.output?.status ?? event.error.code },
    },
    output: ({ event }) => event.output,
  });
  return toPromise(createActor(parent).start());
}

test('a parent machine can stop its campaign, and gets a refusal as an error with a code', async () => {
  const { repo, state } = createArena();
  const options = { repo, state, sandbox: false, ports: { agents: createScriptedAgents(solving) } };
  expect(await outcomeInParent({ ...options, plan: planOf([]) })).toBe('BAD_PLAN');
  expect(await outcomeInParent({ ...options, plan: planOf() })).toBe('stopped');
});

test("a unit that crashes is called once, also when the port's running agents are instances of a class", async () => {
  const { repo, state } = createArena();
  let crashes = 0;
  const scripted = createScriptedAgents((turn) => {
    if (turn.round !== 'generate' || turn.unit !== '05' || ++crashes > 3) return solving(turn);
    return { outcome: { status: 'failed', message: 'Crashed.' } };
  });
  class Running {
    #inner;
    constructor(inner) {
      this.#inner = inner;
    }
    get startedAt() {
      return this.#inner.startedAt;
    }
    wait(signal) {
      return this.#inner.wait(signal);
    }
  }
  const agents = { ...scripted, start: async (call) => new Running(await scripted.start(call)) };

  await startCampaign({ repo, state, plan: planOf(), sandbox: false, allow: ['commit'], ports: { agents } }).result;

  expect(crashes).toBe(1);
});
