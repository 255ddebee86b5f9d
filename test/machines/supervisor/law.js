import { hasGreen } from './candidates.js';
import { Squad } from './squad.js';

/**
 * The twelve steps of one lineage, as a single story, however many SLs it takes. It goes on after each report that is
 * not complete, as the next SL must.
 */
export function* twelveSteps(input) {
  const squad = new Squad(input);
  do yield* prepare(squad);
  while (!(yield* generateAndScore(squad)));
  yield* judgeAndIntegrate(squad);
  do {
    yield* gate(squad);
    yield* squad.enter('evidence');
    yield* squad.ask('writeReport', 'evidence', squad.reportWith(null));
    yield* refute(squad);
  } while (!(yield* report(squad)));
}

/** Steps 1 to 4. A lineage gets one reconnaissance round, if its SL asks, and the SL then briefs again. */
function* prepare(squad) {
  yield* squad.enter('preflight');
  yield* squad.ask('checkPreflight', 'preflight');
  yield* squad.enter('budget');
  squad.worstCaseMs = worstCase(squad.limits);
  yield* squad.enter('context');
  const hasScouted = squad.progress.recon !== null;
  const { wantsRecon, guidanceRef } = yield* squad.consult('writeBrief', 'brief');
  if (wantsRecon && !hasScouted) {
    yield* squad.commission('recon', { type: 'recon', guidanceRef });
    yield* squad.consult('writeBrief', 'brief');
  }
  yield* squad.enter('fitness');
  yield* squad.ask('adoptFitness', 'fitness');
}

/** Reconnaissance, generation, judging, integration, refutation and every repair, each at its longest, and two gates. */
const worstCase = ({ repairs, clock, fitnessTimeoutMs, gateTimeoutMs }) =>
  (5 + repairs) * (clock.timeoutMs + clock.cullAfterMs + fitnessTimeoutMs) + 2 * gateTimeoutMs;

/** Steps 5 and 6. With no green candidate the squad is blocked, and its successor starts over. */
function* generateAndScore(squad) {
  yield* squad.enter('generate');
  let round = yield* squad.commissionCode('generate');
  yield* squad.enter('score');
  while (round && !round.standIn && !hasGreen(round)) round = yield* repair(squad, 'No candidate was green');
  return Boolean(round);
}

/** The SL diagnoses, and units repair. Gives the round or a stand-in, or nothing if the squad was blocked instead. */
function* repair(squad, trouble) {
  if (squad.progress.idleRounds > 0) return yield* squad.giveUp(`${trouble}, and the last round improved on nothing.`);
  if (!squad.mayRepair) return yield* squad.giveUp(`${trouble}, and the repair rounds are spent.`);
  const { givesUp } = yield* squad.consult('diagnose', 'diagnosis');
  if (givesUp !== null) return yield* squad.giveUp(`The SL gave up: ${givesUp}`);
  return yield* squad.commissionCode('repair');
}

/** Steps 7 and 8. Rivals are compared by a fleet, and the SL's choice stands unless an integration is green. */
function* judgeAndIntegrate(squad) {
  yield* squad.enter('judge');
  const trees = squad.progress.finalists.map(({ tree }) => tree);
  if (trees.length === 1) {
    squad.note('uncontested');
    return yield* squad.enter('integrate');
  }
  yield* review(squad, 'judge', { type: 'compare', round: squad.progress.finalists[0].round, trees });
  const { champion, integrationRef } = yield* squad.consult('selectChampion', 'selection');
  yield* squad.enter('integrate');
  const rivals = trees.filter((tree) => tree !== champion.tree);
  if (integrationRef !== null) yield* squad.commissionCode('integrate', rivals);
}

/** A round with no usable review is repeated, at the price of a repair. */
function* review(squad, kind, task) {
  for (;;) {
    const { mayRepair } = squad;
    const round = yield* squad.commission(kind, task);
    if (hasGreen(round)) return round;
    if (!mayRepair) yield* squad.block(`No unit gave a usable review in the ${kind} round.`);
  }
}

/** Step 9. Every new champion is gated. A red one gives way to the next finalist, and the last is repaired. */
function* gate(squad) {
  yield* squad.enter('gate');
  while (!(squad.progress.gate ?? (yield* runGate(squad))).green) {
    const { finalists, champion, findings } = squad.progress;
    const rest = finalists.filter(({ tree }) => tree !== champion.tree);
    if (rest.length > 0)
      squad.note('runner-up', {
        champion: rest[0],
        ranked: rest,
        isRepair: findings.some(({ state }) => state === 'repaired'),
      });
    else yield* repair(squad, 'The gate is red');
  }
}

const runGate = (squad) => squad.ask('runGate', 'gate', { tree: squad.progress.champion.tree, purpose: 'local' });

/** Step 11. One refutation, and another for a runner-up that is no repair. A finding fails to reproduce, or is rebutted, repaired or set aside. */
function* refute(squad) {
  yield* squad.enter('refute');
  const inState = (...states) => squad.progress.findings.filter(({ state }) => states.includes(state));
  if (squad.progress.refutation === null) {
    const dismissed = inState('rebutted', 'set-aside');
    yield* review(squad, 'refute', {
      type: 'refute',
      tree: squad.progress.champion.tree,
      dismissed: dismissed.length > 0 ? dismissed : undefined,
    });
    yield* reproduce(squad);
  }
  while (inState('open', 'merged').length > 0) {
    const open = inState('open');
    if (open.length === 0) yield* reproduce(squad);
    else if (isBeyondRepair(squad, open)) yield* squad.setAside(open);
    else {
      yield* squad.ask('ruleOnFindings', 'rulings', { work: squad.progress });
      if (inState('upheld').length === 0) continue;
      if (squad.mayRepair) yield* squad.commissionCode('repair');
      else yield* squad.block('A finding stands unrepaired, and the repair rounds are spent.');
    }
  }
}

/** After two tries, or one for an echo, and a round with no gain. One try is enough when no round can follow. */
function isBeyondRepair({ progress, mayRepair, isLastGeneration }, open) {
  const hasHad = (least) => open.every(({ tries = 0, isEcho }) => tries >= (isEcho ? 1 : least));
  return (progress.idleRounds > 0 && hasHad(2)) || (isLastGeneration && !mayRepair && hasHad(1));
}

function reproduce(squad) {
  const { refutation, champion, findings } = squad.progress;
  return squad.ask('runReproducers', 'reproducers', { round: refutation, tree: champion.tree, known: findings });
}

/** Step 12. The gate runs again, whatever it said before. If it is red, the squad goes back to step 9. */
function* report(squad) {
  yield* squad.enter('report');
  const { green } = yield* runGate(squad);
  if (green) yield* squad.release('complete', 'Refuted, and green at its local gate.');
  return green;
}
