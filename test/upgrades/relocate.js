// Makes a fixture what its release would have written in another folder, at another time. It imports nothing of the
// product, whose formats move on.
import { createHash } from 'node:crypto';
import { uptime } from 'node:os';

const DAY = 86_400_000;
// Longer than a job's process id is trusted after its exit, and well short of any deadline.
const STOPPED_AGO = 30_000;

const digest = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex');
const decode = (bytes) => Buffer.from(bytes, 'latin1').toString();
const encode = (text) => Buffer.from(text).toString('latin1');

/** Git's files and records by hash cannot be rewritten, so they must hold no path. */
export const isRewritable = (path, { bytes }) =>
  bytes !== undefined && !bytes.includes('\0') && !/\/objects\/(?!info\/)|\/records\//.test(path);

/**
 * Stored times move, since an injected clock would not do: jobs are timed by the system's clock and by their files,
 * and the command takes no clock.
 */
export function relocate({ root: oldRoot, madeAt, facts, tree }, root) {
  const shift = Date.now() - STOPPED_AGO - madeAt;
  const moveTime = (digits) => (Math.abs(digits - madeAt) < 30 * DAY ? Number(digits) + shift : digits);
  const move = (text) => text.replace(/\b\d{13}\b/g, moveTime).replaceAll(oldRoot, root);
  const before = new Map(
    Object.entries(tree).flatMap(([path, entry]) => (isRewritable(path, entry) ? [[path, decode(entry.bytes)]] : [])),
  );
  const texts = new Map([...before].map(([path, text]) => [path, move(text)]));

  resealLedger(texts);
  const boot = Math.round(Date.now() / 1000 - uptime());
  for (const [path, text] of texts) {
    if (path.endsWith('/contents.json')) texts.set(path, JSON.stringify({ ...JSON.parse(text), boot }));
    if (path.endsWith('.frontier.json') || path.endsWith('/queue.json')) texts.set(path, checksummed(text, 2));
    if (!path.endsWith('/snapshot.json')) continue;
    const journal = Buffer.from(before.get(path.replace('snapshot.json', 'events.jsonl')) ?? '');
    const movedLength = (_, length) => `"journalBytes":${Buffer.byteLength(move(`${journal.subarray(0, length)}`))}`;
    texts.set(path, checksummed(text.replace(/"journalBytes":(\d+)/, movedLength), 0));
  }

  const entries = Object.entries(tree).map(([path, { mode, time, bytes }]) => [
    path,
    { mode, time: time + shift, bytes: texts.has(path) ? encode(texts.get(path)) : bytes },
  ]);
  return { facts: JSON.parse(move(JSON.stringify(facts))), tree: Object.fromEntries(entries) };
}

function checksummed(text, indent) {
  const { checksum: _, ...record } = JSON.parse(text);
  return `${JSON.stringify({ ...record, checksum: digest(record) }, null, indent)}\n`;
}

/** The first seal covers the checkout's path, and each later entry names a seal before it. */
function resealLedger(texts) {
  if (!texts.has('state/campaign.json')) return;
  function reseal(entryText, follows) {
    const { seal: old, ...entry } = JSON.parse(entryText);
    const seal = digest([follows, entry]);
    for (const [path, text] of texts) texts.set(path, text.replaceAll(old, seal));
    return seal;
  }
  const records = () => texts.get('state/experiments.jsonl').split('\n').slice(0, -1);
  let seal = reseal(texts.get('state/campaign.json'), '');
  for (const index of records().keys()) seal = reseal(records()[index], seal);
  if (texts.has('state/pending.json')) reseal(texts.get('state/pending.json'), '');
}
