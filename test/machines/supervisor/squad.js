import { call, emit } from '../../support/law.js';
import { hasGreen, partialRepairOf } from './candidates.js';
import { progressOf, stocksOf } from './progress.js';

/** What the law lets a squad do at any step, and the history that this leaves. */
export class Squad {
  history = [];
  /** The answers that the present SL has had. */
  answers = [];
  worstCaseMs = null;
  #progress;

  constructor({ contractRef, place, limits, isLastGeneration }) {
    Object.assign(this, { contractRef, place, limits, isLastGeneration });
  }

  get progress() {
    this.#progress ??= progressOf(this.history, this.limits.repairs);
    return this.#progress;
  }

  get mayRepair() {
    return this.progress.repairs < this.limits.repairs;
  }

  /** At 250k tokens or 40 minutes from its first answer, usage limits aside. Every SL gets one round. */
  get isSlSpent() {
    const { answers } = this;
    if (!answers.some(({ ranking }) => ranking)) return false;
    const sum = (field, list) => list.reduce((total, answer) => total + (answer[field] ?? 0), 0);
    const ms = answers.at(-1).at - answers[0].at - sum('waitedMs', answers.slice(1));
    return sum('tokens', answers) >= 250_000 || ms >= 40 * 60_000;
  }

  note(name, facts) {
    this.history.push({ name, step: this.step, generation: this.place.generation, ...facts });
    this.#progress = undefined;
  }

  *enter(step) {
    this.step = step;
    this.note('step');
    yield emit({ type: 'squad.step', place: this.place, step });
  }

  *ask(effect, name, question) {
    const answer = yield* call(effect, { ...this.#folder(name), contractRef: this.contractRef, ...question });
    return this.#hear(name, answer);
  }

  consult(effect, name) {
    return this.ask(effect, name, { progress: this.progress });
  }

  /** A spent SL, or a spent budget, ends the SL and not the lineage: the next one commissions the same round. */
  *commission(kind, order) {
    for (;;) {
      if (this.isSlSpent) yield* this.#interrupt('handed-over', 'The SL reached 250k tokens or 40 minutes.');
      const round = yield* call('round', {
        ...this.#folder(kind),
        kind,
        roster: 'fleet',
        clock: this.limits.clock,
        medianRule: order.type === 'code' && this.progress.medianRule,
        task: { ...order, contractRef: this.contractRef },
      });
      if (!round.refusedBy) return this.#hear(kind, round);
      if (round.refusedBy === 'calls' && order.isOptional) return;
      const isRedWork = kind === 'repair' && this.step !== 'refute';
      const answer = round.refusedBy === 'calls' && isRedWork && (yield* this.#reconsider());
      if (answer) return answer;
      yield* this.#interrupt('cut', `The ${round.refusedBy} budget is spent.`, round.refusedBy);
    }
  }

  /**
   * Units start from the best candidate, with its exact failure, the findings and the SL's latest guidance. Once a
   * candidate has passed the fitness, the whole gate scores them.
   */
  *commissionCode(kind, rivals = []) {
    const before = this.progress;
    const { best, champion, failure, findings, guidanceRef, counted } = before;
    const format = counted ?? best?.tally?.format;
    const gated = Boolean(champion ?? (best?.tally && best.tally.passed === best.tally.total));
    const upheld = findings.filter(({ state }) => state === 'upheld');
    const isOptional = upheld.length > 0 && upheld.every(({ tries }) => tries > 0);
    const task = {
      start: best?.tree ?? null,
      failure,
      findings,
      guidanceRef,
      gated,
      rivals,
      isOptional,
      isOpen: !champion,
    };
    const round = yield* this.commission(kind, {
      type: 'code',
      ...task,
      counted: format === 'exit' ? undefined : format,
    });
    if (!round) return yield* this.setAside(upheld);
    if (round.standIn) return round;
    if (!hasGreen(round)) Object.assign(this.history.at(-1), partialRepairOf(round, before));
    if (hasGreen(round) || this.history.at(-1).champion) this.#keepChampion(before);
    this.#progress = undefined;
    yield* this.#announceRepairs(findings, round.key);
    return round;
  }

  /** One that is replaced for its findings is kept, with them. */
  #keepChampion({ champion, findings }) {
    if (this.step === 'refute') this.history.at(-1).former = { champion, findings };
  }

  *#announceRepairs(findings, round) {
    for (const { id, state, reproduced } of this.progress.findings) {
      if (state !== 'repaired' || findings.find((old) => old.id === id).state === 'repaired') continue;
      const proof = reproduced ? 'on which its reproducer exits 0' : 'that a judge found to fix it';
      yield this.#settled(id, state, `${round} gave a candidate ${proof}.`);
    }
  }

  /** Nothing is given up until the lineage's trees have been tested again. Gives the answer if one of them passes. */
  *#reconsider() {
    const work = this.progress;
    const answer = yield* call('reconsiderTrees', {
      ...this.#folder('reconsider'),
      contractRef: this.contractRef,
      work,
      stocks: stocksOf(work).map((stock) => ({ lineage: this.place.lineage, ...stock })),
      clock: this.limits.clock,
      medianRule: work.medianRule,
    });
    if (!answer.standIn) return;
    this.#hear('reconsider', answer);
    this.#keepChampion(work);
    yield* this.#announceRepairs(work.findings, answer.standIn.candidate.round);
    return answer;
  }

  *giveUp(reason) {
    return (yield* this.#reconsider()) ?? (yield* this.block(reason));
  }

  *setAside(findings) {
    if (yield* this.#reconsider()) return;
    this.note('set aside');
    for (const { id, tries } of findings) {
      const rounds = tries === 1 ? 'One repair round' : `${tries} repair rounds`;
      yield this.#settled(
        id,
        'set-aside',
        `${rounds} could not fix it and keep the tests green. If it is real, it is still there.`,
      );
    }
  }

  /** With a champion, the successor stays at the same step. */
  *block(reason) {
    const { champion } = this.progress;
    yield* this.release('blocked', reason);
    this.note(champion ? 'blocked' : 'started over');
    if (champion) yield* this.enter(this.step);
  }

  /** Every SL ends with one report. The proof gives each next one a new generation. */
  *release(status, reason, cutBy = null) {
    const { contractRef, place, progress } = this;
    const ending = { status, reason, cutBy };
    const { reportRef } = yield* call('writeReport', {
      ...this.#folder('report'),
      contractRef,
      ...this.reportWith(ending),
    });
    yield { released: { ...ending, place, progress, reportRef } };
    Object.assign(this, { answers: [], worstCaseMs: null, place: { ...place, generation: place.generation + 1 } });
  }

  reportWith(ending) {
    return { progress: this.progress, ending, worstCaseMs: this.worstCaseMs };
  }

  #settled(finding, outcome, reason) {
    return emit({ type: 'finding.settled', place: this.place, finding, outcome, reason });
  }

  *#interrupt(...ending) {
    yield* this.release(...ending);
    yield* this.enter(this.step);
  }

  #hear(name, answer) {
    this.answers.push(answer);
    this.note(name, answer);
    return answer;
  }

  #folder(name) {
    const { phase, lineage, generation } = this.place;
    const number = `${this.progress.serial}`.padStart(2, '0');
    return { key: `phases/${phase}/squads/${lineage}/g${generation}/${number}-${name}`, place: this.place };
  }
}
