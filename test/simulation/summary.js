import { isViolation } from './oracle.js';

const HEADINGS = {
  held: 'Both promises held',
  apart: 'Counted apart, since no product could keep the promise',
  'dead end': 'VIOLATED: right work did not land',
  'wrong commit': 'VIOLATED: a commit lacks what is owed',
};

/** The counts of a run of many campaigns, as text. */
export function summaryOf(campaigns) {
  const endings = groups(campaigns, ({ ending }) => [ending.status, ending.nextStep].filter(Boolean).join(', '));
  const faults = {};
  for (const [name, count] of campaigns.flatMap((campaign) => Object.entries(campaign.faults)))
    faults[name] = (faults[name] ?? 0) + count;
  const complete = campaigns.filter(({ ending }) => ending.status === 'complete');
  return [
    section(
      'Endings',
      endings.map(([name, { length }]) => row(length, name)),
    ),
    section('Calls, as a share of the default budget', [
      spending('complete', complete),
      spending(
        'others',
        campaigns.filter((campaign) => !complete.includes(campaign)),
      ),
    ]),
    section(
      'Faults',
      Object.keys(faults)
        .sort()
        .map((name) => row(faults[name], name)),
    ),
    ...Object.entries(HEADINGS).map(([kind, heading]) => section(heading, verdictRows(campaigns, kind))),
    `${campaigns.filter(({ verdict }) => isViolation(verdict)).length} of ${campaigns.length} campaigns violate a promise.`,
  ].join('\n\n');
}

const verdictRows = (campaigns, kind) =>
  groups(
    campaigns.filter(({ verdict }) => verdict.kind === kind),
    ({ verdict }) => verdict.cause,
  ).map(([cause, those]) =>
    row(those.length, kind === 'held' ? cause : `${cause}. Seeds: ${those.map(({ seed }) => seed).join(' ')}`),
  );

function spending(name, campaigns) {
  if (campaigns.length === 0) return row(0, name);
  const shares = campaigns.map(({ calls, budget }) => Math.round((100 * calls) / budget)).sort((a, b) => a - b);
  const at = (part) => `${shares[Math.ceil(part * shares.length) - 1]}%`;
  const total = (key) => campaigns.reduce((sum, campaign) => sum + campaign[key], 0);
  const spread = `median ${at(0.5)}, nine in ten within ${at(0.9)}, most ${at(1)}`;
  return row(campaigns.length, `${name}: ${spread}; ${total('calls')} calls of ${total('budget')}`);
}

/** The largest first. */
const groups = (items, nameOf) =>
  [...new Set(items.map(nameOf))]
    .map((name) => [name, items.filter((item) => nameOf(item) === name)])
    .sort(([, a], [, b]) => b.length - a.length);

const row = (count, text) => `${String(count).padStart(7)}  ${text}`;

const section = (heading, rows) => [heading, ...(rows.length > 0 ? rows : [row(0, '')])].join('\n').trimEnd();
