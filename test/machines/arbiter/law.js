import { nextEvent, start, tellParent } from '../../support/law.js';

const MINUTE = 60_000;
const [WARNING, CULL] = [4 * MINUTE, 5 * MINUTE];

/**
 * Only the first Sol that independently passes arms the group's deadline. Four minutes later the fleet is warned, and
 * after five it is culled. The round timeout ends a group with no passing Sol.
 */
export function* groupDeadline({ timeoutMs }) {
  const heard = [];
  for (;;) {
    const pass = heard.find(isSolPass);
    const isWarned = heard.some(isAlarm);
    const afterPass = (delay) => whenClockShows(delay, pass, heard);
    const cutoff = pass ? afterPass(CULL) : roundTimeout(heard, timeoutMs);
    yield tellParent({ type: 'DEADLINE', cutoff });
    yield start('alarm', { at: pass && !isWarned ? afterPass(WARNING) : cutoff });

    let event = yield nextEvent;
    while (event.type === 'SCORED' && (pass || !isSolPass(event))) event = yield nextEvent;
    if (event.type === 'DISMISS') return { ending: 'dismissed' };
    if (isAlarm(event) && !pass) return { ending: 'timeout' };
    if (isAlarm(event) && isWarned) return { ending: 'culled' };
    if (isAlarm(event)) yield tellParent({ type: 'WARN', at: afterPass(WARNING) });
    if (isSolPass(event)) {
      const { unit, at } = event;
      yield tellParent({ type: 'ARMED', pass: { unit, at }, warnAt: at + WARNING, cullAt: at + CULL });
    }
    heard.push(event);
  }
}

const isSolPass = ({ type, isLead, green }) => type === 'SCORED' && isLead && green;
const isAlarm = ({ actorId }) => actorId !== undefined;

/** It runs from the last launch, and only while the whole fleet is running. */
function roundTimeout(heard, timeoutMs) {
  const news = heard.findLast(({ type }) => type === 'FLEET');
  return news?.fleet === 'running' ? news.at + timeoutMs : null;
}

/** The clock starts at the pass, and stands still during each stoppage. There is no deadline while one lasts. */
function whenClockShows(delay, pass, heard) {
  const stoppages = stoppagesOf(pass, heard);
  if (stoppages.some(({ until }) => until === undefined)) return null;
  const lengths = stoppages.map(({ from, until }) => until - Math.max(from, pass.at)).filter((length) => length > 0);
  return lengths.reduce((sum, length) => sum + length, pass.at + delay);
}

/**
 * A usage limit stops the clock until the fleet runs again. A unit that has to start anew before the warning is owed
 * all of its minutes, as if the clock had stood since the pass.
 */
function stoppagesOf(pass, heard) {
  let [over, current, mayRewind] = [[], null, false];
  for (const event of heard) {
    if (event === pass) [over, mayRewind] = [[], true];
    if (isAlarm(event)) mayRewind = false;
    if (event.fleet === 'held') current ??= { from: event.at };
    if (event.fleet === 'running' && current) [over, current] = [[...over, { ...current, until: event.at }], null];
    if (event.startsAnew && mayRewind) [over, current] = [[], { from: pass.at }];
  }
  return current ? [...over, current] : over;
}
