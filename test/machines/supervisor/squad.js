import { call, emit } from '../../support/law.js';
import { progressOf } from './progress.js';

/** What the law lets a squad do at any step, and the history that this leaves. */
export class Squad {
  history = [];
  /** The answers that the present SL has had. */
  answers = [];
  worstCaseMs = null;
  #progress;

  constructor({ contractRef, place, limits }) {
    Object.assign(this, { contractRef, place, limits });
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
      yield* this.#interrupt('cut', `The ${round.refusedBy} budget is spent.`, round.refusedBy);
    }
  }

  /** Units start from the best candidate, with its exact failure, the findings and the SL's latest guidance. */
  commissionCode(kind, { gated, rivals = [] }) {
    const { best, failure, findings, guidanceRef, counted } = this.progress;
    const format = counted ?? best?.tally?.format;
    const task = { start: best?.tree ?? null, failure, findings, guidanceRef, gated, rivals };
    return this.commission(kind, { type: 'code', ...task, counted: format === 'exit' ? undefined : format });
  }

  /** With a champion, and short of the report, the successor stays at the same step. */
  *block(reason) {
    const { champion } = this.progress;
    yield* this.release('blocked', reason);
    this.note(champion ? 'blocked' : 'started over');
    if (champion && this.step !== 'report') yield* this.enter(this.step);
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
