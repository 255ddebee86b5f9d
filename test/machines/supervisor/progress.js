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
const isUnsettled = ({ state }) => state === 'open' || state === 'upheld';

/** The SL's choice, or the best of a green round of code. */
const crownedBy = (entry) => (isGreenCode(entry) ? finalistsOf(entry)[0] : entry.champion);

/** Where a squad stands. The machine keeps this up as it goes; the law reads it off the lineage's whole history. */
export function progressOf(history, repairCap) {
  const sinceStart = after(history, named('started over'));
  const sinceBlock = after(history, isBlock);
  const sinceRedReport = after(history, (entry) => isBlock(entry) && entry.step === 'report');
  const contest = history.findLast((entry) => isAttempt(entry) && entry.step !== 'refute');
  const gate = after(history, isGreenCode).findLast(named('gate'));
  const crowning = history.findLast(crownedBy);
  return {
    step: history.findLast(named('step')).step,
    serial: history.filter(({ at }) => at).length + 1,
    rounds: history.filter(({ ranking }) => ranking).map(summaryOf),
    recon: reconOf(history),
    guidanceRef: guidanceOf(sinceStart),
    medianRule: sinceStart.find(named('fitness'))?.medianRule ?? true,
    counted: countedBy(history.filter(isFailedAttempt)),
    finalists: contest ? finalistsOf(contest) : [],
    selection: selectionOf(history.find(named('selection', 'uncontested'))),
    champion: crowning ? crownedBy(crowning) : null,
    ...leadOf(history),
    gate: gate ? { key: gate.key, tree: gate.tree, green: gate.green, tally: gate.tally } : null,
    refutation: sinceRedReport.find((entry) => entry.name === 'refute' && hasGreen(entry))?.key ?? null,
    findings: findingsOf(history),
    repairs: Math.min(repairCap, sinceBlock.filter((it) => it.name === 'repair' || isUnusableReview(it)).length),
    isDiagnosed: after(sinceBlock, named('repair')).some(named('diagnosis')),
    ruledOutRefs: sinceBlock.filter(named('diagnosis')).flatMap(({ ruledOutRefs }) => ruledOutRefs),
  };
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
  return { compared: name === 'selection', override, wantsIntegration: Boolean(integrationRef) };
}

/** The next repair starts from the fittest candidate, the newer of equals, and is shown how that one failed. */
function leadOf(history) {
  let [best, failure] = [null, null];
  for (const entry of history) {
    if (crownedBy(entry)) [best, failure] = [crownedBy(entry), null];
    if (entry.name === 'gate') failure = entry.green ? null : { gate: entry.key };
    if (!isFailedAttempt(entry)) continue;
    const [top] = candidatesOf(entry);
    if (top && !(best && isFitter(best, top))) [best, failure] = [top, { round: entry.key, tree: top.tree }];
    failure ??= { round: entry.key, tree: null };
  }
  return { best, failure };
}

/** A finding is as it was last run or ruled on. A green repair settles it; a red one, or a block, reopens it. */
function findingsOf(history) {
  const findings = new Map();
  for (const entry of history) {
    for (const finding of entry.findings ?? []) {
      findings.delete(finding.id);
      findings.set(finding.id, finding);
    }
    if (entry.name !== 'repair' && !isBlock(entry)) continue;
    const state = isGreenCode(entry) ? 'repaired' : 'open';
    for (const finding of findings.values()) if (isUnsettled(finding)) findings.set(finding.id, { ...finding, state });
  }
  return [...findings.values()];
}
