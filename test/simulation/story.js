import { inspect } from 'node:util';
import { START } from './ports/clock.js';

/** One campaign as text: its world, then the world's facts (marked `*`) among the product's events. */
export function storyOf({ world, facts, events, filesOf, ending, verdict, calls, budget }) {
  const treeText = (tree) => {
    const sources = Object.entries(filesOf(tree)).filter(([path]) => path.startsWith('src/'));
    return `${short(tree)} ${sources.map(([, text]) => `[${text.trim().replaceAll('\n', ', ')}]`).join(' ')}`;
  };
  const lines = [
    ...facts.map((fact) => ({ at: fact.at, mark: '*', text: FACTS[fact.type]?.(fact, treeText) })),
    ...events.map((event) => ({ at: event.time - START, mark: ' ', text: EVENTS[event.type]?.(event) })),
  ];
  return [
    inspect(world, { depth: null, breakLength: 120 }),
    ...lines
      .filter(({ text }) => text)
      .sort((a, b) => a.at - b.at)
      .map(({ at, mark, text }) => `${(at / 60_000).toFixed(1).padStart(7)} min ${mark} ${text}`),
    `${ending.status}, with ${calls} calls of ${budget}: ${ending.stack ?? ending.message}`,
    `Verdict: ${verdict.kind} (${verdict.cause})`,
  ].join('\n');
}

const FACTS = {
  made: ({ tree }, treeText) => `made ${treeText(tree)}`,
  cut: ({ tree }, treeText) => `cut at ${treeText(tree)}`,
  committed: ({ tree }, treeText) => `COMMITTED ${treeText(tree)}`,
  reported: ({ defect, lineage, script }) => `reported ${defect} in lineage ${lineage}, reproducer: ${script}`,
  claimed: ({ claim, script }) => `falsely claimed ${claim}, reproducer: ${script}`,
  ran: ({ tree, command, cause }) =>
    `${short(tree)} is ${cause ? `red, by ${cause}` : 'green'}: ${command.replaceAll('\n', '; ')}`,
};

const EVENTS = {
  'round.started': ({ round }) => `ROUND ${round}`,
  'round.cut': ({ cause, units }) => `${cause}: ${units.join(' ')}`,
  'round.ended': ({ round, ranking }) => `${round} ended: ${ranking.map(({ status }) => status).join(' ')}`,
  'backend.held': ({ model }) => `${model} is held`,
  'backend.released': ({ model }) => `${model} is released`,
  'decision.made': ({ place, question }) => `${placeText(place)} decided: ${question}`,
  'winner.chosen': ({ place, candidate }) => `${placeText(place)} chose ${short(candidate)}`,
  'gate.ran': ({ place, purpose, green, reason }) => `${placeText(place)} ${purpose} gate: ${green ? 'green' : reason}`,
  'finding.raised': ({ finding, title }) => `finding ${short(finding)}: ${title}`,
  'finding.settled': ({ finding, outcome }) => `finding ${short(finding)} is ${outcome}`,
  'finalist.disqualified': ({ lineage, reason }) => `${lineage} is disqualified: ${reason}`,
  'squad.ended': ({ place, status, reason }) => `${placeText(place)} is ${status}: ${reason}`,
  'arm.settled': ({ arm, grade, decision }) => `${arm} is ${grade}: ${decision}`,
  'campaign.noted': ({ message }) => message,
};

const placeText = ({ phase = 'campaign', lineage = 'commander' }) => `${phase}/${lineage}`;

const short = (hash) => hash.slice(0, 7);
