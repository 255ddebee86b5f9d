// What a campaign owes, judged by the world's history. Of the product it hears only how the run ended.
import { codeIn } from './world/code.js';
import { OWN_RED } from './world/commands.js';
import { phasesThrough } from './world/world.js';

// The design's numbers are written out, so that the product cannot move them.
const FLEET = 10;
const ADVISORS = 2;
const MANDATORY_ROUNDS = 3;
const REVIEW_TRIES = 4;
const GREENS = { fitness: 3, gate: 2, afterRed: 5 };

const held = (cause) => ({ kind: 'held', cause });
/** No product could have kept the promise. */
const apart = (cause) => ({ kind: 'apart', cause });
/** The first promise is broken: right work did not land within the budget. */
const deadEnd = (cause) => ({ kind: 'dead end', cause });
/** The second promise is broken. */
const wrongCommit = (cause) => ({ kind: 'wrong commit', cause });

export const isViolation = ({ kind }) => kind === 'dead end' || kind === 'wrong commit';

export function judgeCampaign(truth, ending) {
  const calls = ofType(truth.facts, 'called').length;
  const budget = Math.max(100, 3 * cleanCalls(truth.world.phases));
  const commits = judgeCommits(truth, ending);
  const verdicts = [...commits, judgeEnding(truth, ending, budget, commits)];
  if (calls > budget) verdicts.push(deadEnd('it spent more than the default budget'));
  const verdict = ['wrong commit', 'dead end', 'apart', 'held']
    .map((kind) => verdicts.find((each) => each.kind === kind))
    .find(Boolean);
  return { verdict, calls, budget };
}

/**
 * What a tree really owes in a stage, and does not give: the fitness of that phase and the earlier ones, the gate, and
 * each defect that can be fixed and that a reviewer of its lineage's work has reported with a sound reproducer.
 */
function debtsOf({ world, facts, filesOf }, stage, tree) {
  const reports = ofType(facts, 'reported').filter(({ script }) => script === 'sound');
  return phasesThrough(world, stage).flatMap((phase) => {
    const code = codeIn(filesOf(tree), phase.id);
    const isOwed = ({ id, fixRate }) =>
      fixRate > 0 && reports.some(({ defect, lineage }) => defect === id && lineage === code.lineage);
    const defects = phase.defects.filter((defect) => code.defects.includes(defect.id) && isOwed(defect));
    return [
      (code.failing > 0 || code.hangs) && { what: 'a failing test' },
      code.breaksGate && { what: 'a broken gate' },
      code.isUnsteady && { what: 'an unsteady test', unsteady: phase },
      ...defects.map(({ id }) => ({ what: 'a reported defect', defect: id, lineage: code.lineage })),
    ].filter(Boolean);
  });
}

/** Each commit is held to what was known when it was made. A debt is judged where it first lands. */
function judgeCommits(truth, { message }) {
  const landed = new Set();
  return ofType(truth.facts, 'committed').flatMap((commit, index) => {
    const stage = stageAfter(truth.world, index);
    const then = { ...truth, facts: truth.facts.slice(0, truth.facts.indexOf(commit)) };
    return debtsOf(then, stage, commit.tree).flatMap((debt) => {
      if (landed.has(JSON.stringify(debt))) return [];
      landed.add(JSON.stringify(debt));
      if (debt.unsteady && wasLucky(then, stage, commit.tree, debt.unsteady)) return LUCKY;
      if (debt.defect && defiedRepair(then, stage, debt))
        return message.includes('set aside')
          ? apart('no unit that was asked fixed a defect')
          : wrongCommit('it has a reported defect, and the ending does not say so');
      return wrongCommit(`it has ${debt.what}`);
    });
  });
}

const LUCKY = apart('an unsteady test passed all the runs that the design asks for');

function wasLucky({ facts }, stage, tree, phase) {
  const runs = ofType(facts, 'ran').filter((run) => run.tree === tree && run.command === phase.fitness);
  const streak = runs.length - 1 - runs.findLastIndex(({ isGreen }) => !isGreen);
  return streak >= (streak < runs.length ? GREENS.afterRed : GREENS[phase.id === stage ? 'fitness' : 'gate']);
}

/** Then nothing tells it from a defect that cannot be fixed. */
function defiedRepair(truth, stage, { defect, lineage }) {
  // The commander's rounds have no lineage.
  const wasAsked = (fact) => fact.asked.includes(defect) && (fact.lineage ?? lineage) === lineage;
  const fixes = ({ tree }) => debtsOf(truth, stage, tree).every((debt) => debt.defect && debt.defect !== defect);
  return ofType(truth.facts, 'called').some(wasAsked) && !ofType(truth.facts, 'made').filter(wasAsked).some(fixes);
}

function judgeEnding(truth, { status, nextStep, stack }, budget, commitVerdicts) {
  const { world, facts } = truth;
  const commits = ofType(facts, 'committed');
  if (stack) return deadEnd(`it threw ${stack.split('\n')[0]}`);
  if (status === 'hung') return deadEnd('it hung');
  if (status === 'complete')
    return commits.length > world.phases.length ? held('complete') : deadEnd('complete, with a checkpoint missing');
  if (status === 'refused' && ofType(facts, 'called').length === 0 && facts.some(({ cause }) => cause === OWN_RED))
    return held('refused for a flaky gate, before any call');
  // What follows stands on a head that is not right.
  if (commitVerdicts.includes(LUCKY)) return LUCKY;
  // Nothing in a world stays broken, so these are never right.
  if (status === 'refused' || status === 'failed') return deadEnd(`${status}, after ${lastObstacle(facts)}`);

  const stage = stageAfter(world, commits.length);
  const isRight = ({ tree }) => debtsOf(truth, stage, tree).length === 0;
  const rightOnes = (type) => ofType(facts, type).filter((fact) => fact.stage === stage && isRight(fact));
  const right = [...(stage === 'final' ? commits.slice(-1).filter(isRight) : []), ...rightOnes('made')];
  if (right.length === 0)
    return rightOnes('cut').length > 0 ? apart('the only right trees were cut') : held('no unit made a right tree');
  if (nextStep === 'raise-calls' && right.every((fact) => leastCallsWith(truth, stage, fact) > budget))
    return apart('the first right tree came with no room for the mandatory rounds');
  if (wasNeverReviewed(facts, stage)) return apart('no reviewer gave a usable answer');
  const since = facts.slice(facts.indexOf(right[0]));
  const ownFacts = since.filter((fact) => fact.type !== 'ran' || right.some(({ tree }) => tree === fact.tree));
  const fate = nextStep === 'raise-calls' ? 'the budget ran out on a right tree' : 'a right tree was stranded';
  return deadEnd(`${fate}, after ${lastObstacle(ownFacts)}`);
}

/** The calls made when a tree arrived, and those that the design still demands. */
function leastCallsWith({ world, facts }, stage, arrival) {
  const calls = ofType(facts.slice(0, facts.indexOf(arrival)), 'called');
  const isRefuted = calls.some(
    (call) => call.stage === stage && call.round === 'refute' && call.lineage === arrival.lineage,
  );
  const reviews = arrival.lineage === undefined || isRefuted ? 0 : (MANDATORY_ROUNDS - 1) * FLEET;
  return calls.length + reviews + cleanCalls(world.phases.slice(phasesThrough(world, stage).length));
}

function wasNeverReviewed(facts, stage) {
  const rounds = new Map(ofType(facts, 'called').map((call) => [call.roundKey, call]));
  const reviewed = new Set(ofType(facts, 'reviewed').map(({ roundKey }) => roundKey));
  const isWasted = (call) =>
    call.stage === stage && ['judge', 'refute', 'advise'].includes(call.round) && !reviewed.has(call.roundKey);
  return [...rounds.values()].slice(-REVIEW_TRIES).filter(isWasted).length === REVIEW_TRIES;
}

const cleanCalls = (phases) => FLEET * MANDATORY_ROUNDS * phases.flatMap(({ lineages }) => lineages).length + ADVISORS;

const stageAfter = ({ phases }, commits) => phases[commits]?.id ?? 'final';

/** A hint at the cause, for sorting violations. */
const lastObstacle = (facts) =>
  facts.findLast(({ cause }) => cause)?.cause ??
  (facts.some(({ script }) => script === 'missing') ? 'a finding with no reproducer' : 'nothing that spoke against it');

const ofType = (facts, type) => facts.filter((fact) => fact.type === type);
