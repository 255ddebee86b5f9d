import assert from 'node:assert/strict';

// The laws read what the commander asked and what it was told, not its context, which could be wrong in the same way.

export function checkLaw(trace) {
  const history = historyOf(trace);
  for (const law of [
    approval,
    phaseOrder,
    barrier,
    rosters,
    crossing,
    keptProgress,
    keptWork,
    repairCap,
    idleness,
    secondLook,
    dismissals,
    checkpoints,
    sequels,
    grants,
  ])
    law(history, trace);
  noHang(trace);
}

/** In order: `{ started, input }` and `{ ended, input, output }` for each effect, `{ event }`, `{ emitted }`, `{ state }`. */
function historyOf({ log }) {
  const running = new Map();
  return log.map((entry) => {
    if (entry.effect) {
      running.set(entry.id, entry);
      return { started: entry.effect, input: entry.input };
    }
    const child = running.get(entry.event?.actorId);
    return child ? { ended: child.effect, input: child.input, output: entry.event.output } : entry;
  });
}

const isGreenRound = ({ ended, output }) => ended === 'round' && output.ranking[0]?.status === 'GREEN';

/** No unit is called, and no phase opened, under commands that the user has not seen and accepted. */
function approval(history, { input }) {
  let isUnapproved = false;
  let isShown = false;
  for (const { started, ended, output, event, state } of history) {
    if (ended === 'derivePlan' || output?.hasNewCommands) {
      isUnapproved = input.choices.approve !== 'always';
      isShown = false;
    }
    if (state === 'waiting') isShown = true;
    if (event?.choices?.approve === 'once' && isShown) isUnapproved = false;
    if (['round', 'supervisor', 'openPhase'].includes(started)) assert(!isUnapproved, 'The plan is not approved.');
  }
}

/** A phase opens on the checkpoint of the one before, and nothing runs for any phase but the open one. */
function phaseOrder(history, { input: { carried, sequel } }) {
  let [head, done, open] = ['base', (sequel?.replay ? 0 : (carried ?? sequel)?.phaseIndex) ?? 0];
  for (const { started, ended, input, output } of history) {
    if (['openPhase', 'openFinalization', 'openRevision', 'openReplay'].includes(started))
      assert.deepEqual([input.replay?.done ?? input.index, input.head.commit], [done, head], 'Phases overlap.');
    if (ended === 'openPhase' || ended === 'openReplay') open = output.phase.id ?? undefined;
    if (ended === 'openRevision') open = output.id;
    if (started && input?.place) assert.equal(input.place.phase, open, 'Phases overlap.');
    if (started === 'createCheckpoint') assert.equal(input.parent.commit, head);
    if (ended === 'createCheckpoint' && !output.pending) [head, done, open] = [output.head.commit, done + 1];
  }
}

/** At most four squads run, on an upheld harness, and consolidation waits until each is graded or culled. */
function barrier(history) {
  const active = new Set();
  let owed = new Set();
  let lacksHarness = false;
  for (const { started, ended, input, output, emitted } of history) {
    if (ended === 'openPhase') {
      owed = new Set(output.phase.lineages);
      lacksHarness = output.phase.needsHarness;
    }
    if (ended === 'adoptHarness' && output.contractRef) lacksHarness = false;
    if (ended === 'rescoreWork' && output.next !== 'harness') lacksHarness = false;
    if (started === 'supervisor') {
      const { lineage } = input.place;
      assert(!lacksHarness, 'A squad started before its harness was upheld.');
      assert(!active.has(lineage), 'A lineage has two supervisors.');
      assert(active.add(lineage).size <= 4, 'Five supervisors are active.');
      owed.add(lineage);
    }
    if (ended === 'supervisor' || ended === 'dismissSquad') active.delete(input.place.lineage);
    if (ended === 'dismissSquad') owed.delete(input.place.lineage);
    if (emitted?.status === 'culled') owed.delete(emitted.place.lineage);
    if (ended === 'succession' && !output.successor) owed.delete(output.arm);
    if (started === 'retestFinalists') assert.deepEqual([...active, ...owed], [], 'A squad is queued or active.');
  }
}

function rosters(history) {
  for (const { input } of history.filter(({ started }) => started === 'round'))
    assert.equal(input.roster, input.kind === 'advise' ? 'advisors' : 'fleet');
}

const provenIn = ({ progress }) => progress.findings.filter((it) => it.reproduced && it.state === 'repaired');

/** A finding crosses lineages if and only if its reproducer went from red to green in its own squad. */
function crossing(history) {
  const proven = new Set();
  for (const { started, ended, input, output } of history) {
    if (ended === 'openPhase') proven.clear();
    if (ended === 'supervisor') for (const { id } of provenIn(output)) proven.add(id);
    if (started === 'crossCheckFinalists') assert.deepEqual(new Set(input.proven.map(({ id }) => id)), proven);
  }
}

/** A squad that was cut or handed over goes on where it stood. */
function keptProgress(history) {
  const stood = new Map();
  for (const { started, ended, input, output } of history) {
    if (ended === 'openPhase') stood.clear();
    if (ended === 'supervisor') stood.set(input.place.lineage, output.status === 'blocked' ? null : output.progress);
    if (started === 'supervisor' && stood.get(input.place.lineage))
      assert.deepEqual(input.progress, stood.get(input.place.lineage), 'Paid work was lost.');
  }
}

/** After an edit, no code is bought or gated until the work that was kept has been scored again. */
function keptWork(history, { input }) {
  let isOwed = Boolean(input.carried);
  for (const { started, ended, input, output } of history) {
    if (ended === 'keepWork') isOwed = Object.keys(output).length > 0;
    if (ended === 'rescoreWork' && output.next !== 'harness') isOwed = false;
    if (['supervisor', 'runGate', 'createCheckpoint'].includes(started) || (started && input?.task?.type === 'code'))
      assert(!isOwed, 'Kept work was passed over.');
  }
}

/** Rounds that are repeated count like repairs. Only the user, by resuming a blocked campaign, buys more. */
function repairCap(history, { input: { carried, sequel } }) {
  let [repairs, harnessFailures, isRefused] = [0, 0, false];
  const cap = ((carried ?? sequel)?.plan ?? history.find(({ ended }) => ended === 'validatePlan')?.output)?.limits
    .repairs;
  for (const entry of history) {
    const { started, ended, input, output, event } = entry;
    if (ended) isRefused = Boolean(output.refusedBy);
    if (ended === 'createCheckpoint' || (event?.type === 'RESUME' && !isRefused)) [repairs, harnessFailures] = [0, 0];
    if (started === 'round') {
      const spent = { repair: repairs + 1, advise: repairs, integrate: 0 }[input.kind] ?? harnessFailures;
      assert(spent <= cap, 'A repair is past the cap.');
    }
    if (output?.objectionsRef) harnessFailures += 1;
    if (ended !== 'round' || isRefused) continue;
    if (input.kind === 'repair' || (input.kind === 'advise' && !isGreenRound(entry))) repairs += 1;
    if (['harness', 'refute'].includes(input.kind) && !isGreenRound(entry)) harnessFailures += 1;
  }
}

/** A red gate gets no third repair after two that failed alike, and a finding is set aside only once repairs have tried it. */
function idleness(history) {
  let [failed, isRefused] = [0, false];
  const tried = new Set();
  for (const entry of history) {
    const { started, ended, input, output, event, emitted } = entry;
    if (ended) isRefused = Boolean(output.refusedBy);
    if (
      isGreenRound(entry) ||
      output?.standIn ||
      ended === 'createCheckpoint' ||
      (event?.type === 'RESUME' && !isRefused)
    )
      failed = 0;
    if (started === 'round' && input.kind === 'repair') assert(failed < 2, 'It repairs on, though nothing moves.');
    if (ended === 'round' && input.kind === 'repair' && !isRefused && !isGreenRound(entry)) {
      failed += 1;
      for (const { id } of input.task.findings) tried.add(id);
    }
    if (emitted?.outcome === 'set-aside') assert(tried.has(emitted.finding), 'No repair tried it.');
  }
}

/** No finding is set aside, and no repairs are given up, until the trees that were paid for have been tested again. */
function secondLook(history) {
  let last;
  for (const entry of history) {
    if (entry.ended) last = entry;
    const isRed = last?.ended === 'runGate' || (last?.input?.kind === 'repair' && !last.output.refusedBy);
    assert(!(entry.state === 'waiting' && isRed && !last.output.green), 'It gave up without a second look.');
    if (entry.emitted?.outcome === 'set-aside')
      assert.deepEqual([last.ended, last.output.standIn], ['reconsiderTrees', null], 'It was set aside too soon.');
  }
}

/** Nothing is paid for what the user has dismissed, and a lineage that only this held back runs before any further wait. */
function dismissals(history) {
  const dismissed = new Set();
  let [isOwedTurn, isResumed] = [false, false];
  for (const { started, input, event, emitted, state } of history) {
    if (event?.type === 'DISMISS') for (const id of event.findings) dismissed.add(id);
    if (event?.findings?.includes('bug of a')) isOwedTurn = true;
    if (event?.type === 'RESUME') isResumed = isOwedTurn;
    if (started === 'supervisor' && input.progress.isReprieved) [isOwedTurn, isResumed] = [false, false];
    assert(!(state === 'waiting' && isResumed), 'It waits again, with a reprieved lineage yet to run.');
    assert(!dismissed.has(emitted?.finding), "The user's ruling was overturned.");
    for (const { id, state } of (started && (input?.work ?? input?.task ?? input?.progress)?.findings) || [])
      assert(!dismissed.has(id) || state === 'rebutted', 'A dismissed finding is paid for.');
  }
}

/** What is committed is the chosen tree, green at its gate, with the advisors heard and every finding settled. */
function checkpoints(history, { snapshot, input: { sequel } }) {
  let [champion, gate, owesAdvice, isFinal, isFinalized] = [];
  const unsettled = new Set();
  const unchecked = new Set();
  for (const entry of history) {
    const { started, ended, input, output, event, emitted } = entry;
    if (emitted?.outcome === 'set-aside') unsettled.delete(emitted.finding);
    if (event?.type === 'DISMISS') for (const id of event.findings) unsettled.delete(id);
    if (ended === 'runReproducers')
      for (const { id, state } of input.known) if (state === 'merged') unsettled.delete(id);
    if (ended === 'openPhase' || ended === 'openFinalization') {
      isFinal = ended === 'openFinalization';
      [champion, gate, owesAdvice] = [isFinal || output.isAlreadyMet ? input.head.tree : null, null, isFinal];
    }
    if (ended === 'openReplay')
      [champion, gate, isFinal, owesAdvice] = [
        output.hasConflicts ? null : output.tree,
        null,
        output.phase.id === null,
        output.hasConflicts,
      ];
    if (ended === 'supervisor') for (const { id } of provenIn(output)) unchecked.add(id);
    if (ended === 'crossCheckFinalists') for (const { id } of input.proven) unchecked.delete(id);
    if (ended === 'rescoreWork') [champion, gate] = [output.barrier.work.champion?.tree, null];
    if (output?.standIn)
      [champion, gate, owesAdvice] = [output.standIn.candidate.tree, null, owesAdvice || !output.standIn.isReviewed];
    if (ended === 'chooseWinner') [champion, owesAdvice] = [output.winner.champion.tree, output.wantsAdvisors];
    for (const { id, state } of output?.findings ?? output?.salvage?.findings ?? []) {
      unchecked.delete(id);
      unsettled[['merged', 'open', 'upheld'].includes(state) ? 'add' : 'delete'](id);
    }
    if (isGreenRound(entry) && input.task.type === 'code') {
      [champion, gate] = [output.ranking[0].candidate, null];
      for (const { id, state } of input.task.findings) if (state !== 'merged') unsettled.delete(id);
      if (input.kind === 'integrate') owesAdvice = true;
    }
    if (ended === 'runReproducers') {
      assert.deepEqual([input.round, input.tree], ['advise', champion]);
      const advice = history.slice(0, history.indexOf(entry)).findLast((it) => it.ended && it.input?.kind === 'advise');
      assert(isGreenRound(advice));
      owesAdvice = false;
    }
    if (ended === 'runGate') gate = [input.tree, input.purpose, output.green];
    if (started === 'createCheckpoint') {
      assert.deepEqual(gate, [input.gate.tree, isFinal ? 'final' : 'phase', true], 'The tree has no green gate.');
      assert.equal(input.gate.tree, champion, 'The tree is not the champion.');
      assert(!owesAdvice, 'The advisors were not heard.');
      assert.deepEqual([...unsettled], [], 'A finding stands.');
      assert.deepEqual([...unchecked], [], "Another squad's finding was never put to the winner.");
    }
    if (ended === 'createCheckpoint') isFinalized = isFinal && !output.pending;
  }
  if (snapshot.status === 'done' && !sequel) assert(isFinalized, 'It completed without the final checkpoint.');
}

/** A sequel makes each of its checkpoints and never the campaign's final one again. A clean, green replay calls nobody. */
function sequels(history, { snapshot, input: { sequel } }) {
  if (!sequel) return;
  let [made, isClean] = [0, false];
  for (const { started, ended, output } of history) {
    assert(!['proveBase', 'validatePlan', 'openPhase', 'openFinalization'].includes(started), 'It starts over.');
    if (ended === 'openReplay') isClean = !output.hasConflicts;
    if (ended === 'runGate' && !output.green) isClean = false;
    if (started === 'round') assert(!isClean, 'A clean replay costs a call.');
    if (ended === 'createCheckpoint' && !output.pending) made += 1;
  }
  if (snapshot.status === 'done') assert.equal(made, sequel.replay?.count ?? 1);
}

function grants(history, { input, snapshot }) {
  let given = input.choices.allow;
  let isPushed = false;
  for (const { started, ended, output, event } of history) {
    given = event?.choices?.allow ?? given;
    if (started === 'createCheckpoint') assert(given.includes('commit'), 'It commits without the grant.');
    if (started === 'pushCheckpoints') assert(given.includes('push'), 'It pushes without the grant.');
    if (ended === 'pushCheckpoints') isPushed = !output.pending;
  }
  if (snapshot.status === 'done') assert.equal(isPushed, given.includes('push'));
}

/** It is done, or waits for the user with nothing running, or waits for an effect that ends. */
function noHang({ snapshots }) {
  for (const snapshot of snapshots.filter(({ status }) => status === 'active')) {
    const running = Object.values(snapshot.children).filter((child) => child && child.src !== 'watchSquads');
    assert.equal(running.length === 0, snapshot.matches('waiting'), 'It hangs, or waits with work under way.');
  }
}
