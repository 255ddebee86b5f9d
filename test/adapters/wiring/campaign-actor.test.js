import { expect, onTestFinished, test } from 'vitest';
import { createActor, forwardTo, setup, toPromise } from 'xstate';
import { defer } from '../../../actors/host/deferred.ts';
import { campaignActor, createProcessJobs, createScriptedAgents, diskStore } from '../../../index.ts';
import { planOf } from '../../support/arithmetic.js';
import { createArena, solving, until } from '../../support/campaigns.js';

/** A parent that invokes a campaign with the input of each `enter`, and keeps the events that it hears. */
function startParent(on = {}) {
  const heard = [];
  const machine = setup({ actors: { campaign: campaignActor } }).createMachine({
    initial: 'away',
    on: { enter: '.inside', leave: '.away' },
    states: {
      away: {},
      inside: {
        invoke: { id: 'child', src: 'campaign', input: ({ event }) => event.input, onDone: 'over', onError: 'over' },
        on: { stop: { actions: forwardTo('child') }, ...on },
      },
      over: { type: 'final', output: ({ event }) => event.output?.status ?? event.error.code },
    },
    output: ({ event }) => event.output,
  });
  const inspect = ({ type, actorRef, event }) =>
    type === '@xstate.event' && actorRef.id === 'parent' && heard.push(event);
  const parent = createActor(machine, { id: 'parent', inspect }).start();
  return {
    send: (type, input) => parent.send({ type, input }),
    eventsOf: (type) => heard.filter((event) => event.type === type),
    outcome: toPromise(parent),
  };
}

function optionsFor({ repo, state }, ports) {
  const agents = createScriptedAgents(solving);
  return { repo, state, plan: planOf(), allow: ['commit'], sandbox: false, ports: { agents, ...ports } };
}

/** Enters a campaign and leaves it. Its run owns the folder until `finishStopping`. */
async function leaveSlowly() {
  const arena = createArena();
  const parent = startParent();
  const [jobs, stopped] = [createProcessJobs(), defer()];
  const hasStarted = () => parent.eventsOf('campaign.started').length > 0;
  const endAll = async (root) => (hasStarted() ? stopped.promise.then(() => jobs.endAll(root)) : undefined);
  onTestFinished(stopped.resolve);
  parent.send('enter', optionsFor(arena, { jobs: { ...jobs, endAll } }));
  await until(hasStarted);
  parent.send('leave');

  /** Resolves, with its count of tries, once the new invocation has found the folder taken. */
  async function enterAgain(naming = {}) {
    const tries = { count: 0 };
    const open = (folder) => {
      tries.count++;
      return diskStore.open(folder);
    };
    parent.send('enter', { ...optionsFor(arena, { store: { open } }), ...naming });
    await until(() => tries.count > 0);
    return tries;
  }
  return { ...parent, arena, enterAgain, finishStopping: stopped.resolve };
}

test.each([
  ['in the same way', {}],
  ['by its folder alone', { plan: undefined, repo: undefined }],
])('a campaign that is named %s while it shuts down is waited for, and resumes', async (_, naming) => {
  const { enterAgain, finishStopping, outcome, eventsOf } = await leaveSlowly();
  await enterAgain(naming);
  finishStopping();
  expect(await outcome).toBe('complete');
  expect(eventsOf('campaign.started').map(({ resumed }) => resumed)).toEqual([false, true]);
  expect(eventsOf('campaign.ended').map(({ status }) => status)).toEqual(['complete']);
});

test('an invocation that is left while it waits starts nothing, and the next one resumes', async () => {
  const { enterAgain, finishStopping, outcome, send } = await leaveSlowly();
  const tries = await enterAgain();
  send('leave');
  await enterAgain();
  finishStopping();
  expect(await outcome).toBe('complete');
  expect(tries.count).toBe(1);
});

test('what is sent to an invocation while it waits reaches its run', async () => {
  const { enterAgain, finishStopping, outcome, send } = await leaveSlowly();
  await enterAgain();
  send('stop');
  finishStopping();
  expect(await outcome).toBe('stopped');
});

test('another campaign does not wait for one that shuts down', async () => {
  const { send, outcome } = await leaveSlowly();
  send('enter', optionsFor(createArena()));
  expect(await outcome).toBe('complete');
});

test('a campaign that someone else runs is refused', async () => {
  const { enterAgain, finishStopping, outcome } = await leaveSlowly();
  const { repo, state } = createArena();
  onTestFinished(diskStore.open(state).close);
  await enterAgain({ repo, state });
  finishStopping();
  expect(await outcome).toBe('OWNED');
});

test("a campaign resumes when one of its own events re-enters the parent's state", async () => {
  const input = optionsFor(createArena());
  const again = { guard: ({ event }) => !event.resumed && Object.assign(event, { input }), target: 'inside' };
  const { send, outcome } = startParent({ 'campaign.started': { ...again, reenter: true } });
  send('enter', input);
  expect(await outcome).toBe('complete');
});
