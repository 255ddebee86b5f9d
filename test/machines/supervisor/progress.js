import { candidatesOf, finalistsOf, hasGreen, isFitter } from './candidates.js';

const named =
  (...names) =>
  ({ name }) =>
    names.includes(name);
const after = (entries, isMark) => entries.slice(entries.findLastIndex(isMark) + 1);

const isAttempt = named('generate', 'repair');
const isBlock = named('blocked', 'started over');
const isGreenCode = (entry) => named('generate', 'repair', 'integrate')(entry) && hasGreen(entry);
const isFailedAttempt = (entry) => isAttempt(entry) && !hasGreen(entry);
const isUnusableReview = (entry) => named('judge', 'refute')(entry) && !hasGreen(entry);
const isUnreviewed = (entry) => (entry.name === 'runner-up' && !entry.isRepair) || entry.standIn?.isReviewed === false;
const isUnsettled = ({ state }) => state === 'open' || state === 'upheld';

/** The SL's choice, a runner-up, a stand-in, a partial repair, or the best of a green round of code. */
const crownedBy = (entry) =>
  isGreenCode(entry) ? finalistsOf(entry)[0] : (entry.standIn?.candidate ?? entry.champion);

/** Where a squad stands. The machine keeps this up as it goes; the law reads it off the lineage's whole history. */
export function progressOf(history, repairCap) {
  const sinceStart = after(history, named('started over'));
  const sinceBlock = after(history, isBlock);
  const contest = history.findLast((entry) => entry.ranked || entry.standIn || isAttempt(entry));
  const formers = history.flatMap(({ former }) => former ?? []).reverse();
  const stoodIn = history.flatMap(({ standIn }) => standIn?.candidate.tree ?? []);
  const crowning = history.findLast(crownedBy);
  return {
    step: history.findLast(named('step')).step,
    serial: history.filter(({ at }) => at).length + 1,
    rounds: history.filter(({ ranking }) => ranking).map(summaryOf),
    recon: reconOf(history),
    guidanceRef: guidanceOf(sinceStart),
    medianRule: sinceStart.find(named('fitness'))?.medianRule ?? true,
    counted: countedBy(history.filter(isFailedAttempt)),
    finalists: contest?.standIn
      ? [contest.standIn.candidate]
      : (contest?.ranked ?? (contest ? finalistsOf(contest) : [])),
    selection: selectionOf(
      history.findLast(
        (it) => named('selection', 'uncontested', 'runner-up')(it) || (it.step === 'gate' && isUnreviewed(it)),
      ),
    ),
    formers: formers.length > 0 ? formers : undefined,
    stoodIn: stoodIn.length > 0 ? stoodIn : undefined,
    champion: crowning ? crownedBy(crowning) : null,
    ...leadOf(history),
    refutation: after(history, isUnreviewed).find((entry) => entry.name === 'refute' && hasGreen(entry))?.key ?? null,
    findings: findingsOf(history),
    repairs: Math.min(repairCap, sinceBlock.filter((it) => it.name === 'repair' || isUnusableReview(it)).length),
    isDiagnosed: after(sinceBlock, (it) => it.name === 'repair' || it.standIn).some(named('diagnosis')),
    ruledOutRefs: sinceBlock.filter(named('diagnosis')).flatMap(({ ruledOutRefs }) => ruledOutRefs),
  };
}

/** The champion, and each former one. That owes again what was repaired since, with one more try behind it. */
export function stocksOf({ champion, findings, formers = [] }) {
  const asOwed = (it) => (it.state === 'repaired' ? { ...it, state: 'open', tries: (it.tries ?? 0) + 1 } : it);
  const earlier = formers.map((former) => {
    const since = findings.filter(({ id }) => former.findings.find((it) => it.id === id)?.state !== 'repaired');
    const own = former.findings.filter(({ id }) => !since.some((it) => it.id === id));
    return { champion: former.champion, findings: [...own, ...since.map(asOwed)] };
  });
  return [{ champion, findings }, ...earlier];
}

/** What a squad that ends here has to admit in its report. */
export function lacking({ champion, selection, refutation, findings, gate }) {
  return [
    !champion && 'a green candidate',
    !selection && 'a judged winner',
    !refutation && 'a refutation round',
    findings.some(isUnsettled) && 'a ruling or a repair for every finding',
    !gate?.green && 'a green local gate',
  ].filter(Boolean);
}

function summaryOf(round) {
  const { key, kind, generation, ranking, oversized } = round;
  const impossible = ranking.flatMap(({ unit, status }) => (status === 'IMPOSSIBLE' ? unit : []));
  return { key, kind, generation, size: ranking.length, green: hasGreen(round), oversized, impossible };
}

function reconOf(history) {
  const round = history.find(named('recon'));
  if (round) return { round: round.key };
  return history.some(({ wantsRecon }) => wantsRecon) ? 'wanted' : null;
}

/** The SL's latest words. A question for reconnaissance is used up by its round. */
function guidanceOf(history) {
  const words = after(history, named('recon')).map(({ guidanceRef, integrationRef }) => guidanceRef ?? integrationRef);
  return words.findLast(Boolean) ?? null;
}

/** How the first failed run that counted its tests did so. */
const countedBy = (rounds) =>
  rounds.flatMap(({ ranking }) => ranking.map(({ tally }) => tally?.format)).find((it) => it && it !== 'exit');

function selectionOf(choice) {
  if (!choice) return null;
  const { name, override = false, integrationRef } = choice;
  const isRunnerUp = name === 'runner-up' || name === 'reconsider' || undefined;
  return { compared: name === 'selection', override, wantsIntegration: Boolean(integrationRef), isRunnerUp };
}

/**
 * The next repair starts from the fittest candidate, the newer of equals, and is shown how that one failed. An attempt to
 * mend that gives no fitter one is idle. Repairs of findings start from the champion, from cut work, or from a near miss. A successor runs a red gate again.
 */
function leadOf(history) {
  let [champion, best, failure, gate, idleRounds] = [null, null, null, null, 0];
  for (const entry of history) {
    if (isBlock(entry)) [gate, idleRounds] = [gate?.green ? gate : null, 0];
    if (entry.name === 'reproducers') best = champion;
    if (entry.name === 'gate') {
      const { key, tree, green, tally, gatePassed } = entry;
      [gate, idleRounds] = [{ key, tree, green, tally, gatePassed }, 0];
      if (green) [best, failure] = [champion, null];
      else if (best.tree === tree) failure = { gate: key };
    }
    if (crownedBy(entry)) {
      [champion, best, gate, idleRounds] = [crownedBy(entry), crownedBy(entry), null, 0];
      failure = entry.unmet ? { round: entry.key, tree: best.tree } : null;
    } else if (isFailedAttempt(entry) && entry.step === 'refute') {
      const candidates = candidatesOf(entry);
      const miss = candidates[entry.ranking.findIndex(({ isNearMiss }) => isNearMiss)];
      const start = miss ?? candidates.slice(0, 1).find(({ wasCut }) => wasCut);
      const isFirst = best.tree === champion.tree;
      idleRounds = miss && (isFirst || isFitter(miss, best)) ? 0 : idleRounds + 1;
      if (start && (isFirst || !isFitter(best, start)))
        [best, failure] = [start, { round: entry.key, tree: start.tree }];
      else if (isFirst) failure = { round: entry.key, tree: candidates[0]?.tree ?? null };
    } else if (isFailedAttempt(entry)) {
      const [top] = candidatesOf(entry);
      const lead = best?.status === 'GREEN' ? { ...best, gatePassed: gate?.gatePassed } : best;
      const isGain = top && (!lead || isFitter(top, lead));
      idleRounds = isGain || (!best && entry.name === 'generate') ? 0 : idleRounds + 1;
      if (top && !(lead && isFitter(lead, top))) [best, failure] = [top, { round: entry.key, tree: top.tree }];
      failure ??= { round: entry.key, tree: null };
    }
  }
  return { best, failure, gate, idleRounds };
}

/**
 * A finding is as it was last run or ruled on. A repair settles those that it meets, and reopens the rest, as a block
 * does. It counts as a try if a unit answered.
 */
function findingsOf(history) {
  const findings = new Map();
  for (const entry of history) {
    if (entry.name === 'reproducers')
      for (const { id, state } of findings.values()) if (state === 'merged') findings.delete(id);
    for (const finding of (entry.standIn ?? entry).findings ?? []) {
      findings.delete(finding.id);
      findings.set(finding.id, finding);
    }
    for (const finding of [...findings.values()].filter(isUnsettled))
      findings.set(finding.id, { ...finding, ...changeBy(entry, finding) });
  }
  return [...findings.values()];
}

function changeBy(entry, { id, tries = 0 }) {
  if (isBlock(entry)) return { state: 'open' };
  if (entry.name === 'set aside') return { state: 'set-aside' };
  if (entry.name !== 'repair') return {};
  if (hasGreen(entry) || entry.unmet?.includes(id) === false) return { state: 'repaired' };
  const isSilent = entry.ranking.every(({ status, wasCut }) => status === 'CRASH' || wasCut);
  return isSilent ? { state: 'open' } : { state: 'open', tries: tries + 1, triedIn: entry.key };
}
