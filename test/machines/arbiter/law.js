import { nextEvent, start, tellParent } from '../../support/law.js';

const MINUTE = 60_000;
const [WARNING, CULL] = [4 * MINUTE, 5 * MINUTE];

/**
 * Only the first Sol that independently passes arms the group's deadline. Four minutes later the fleet is warned, and
 * after five it is culled. The round timeout ends a group with no passing Sol.
 *
 * With `noticeMs`, the warning also comes that long before the timeout, pass or no pass. It is withdrawn if the timeout
 * moves before any Sol has passed.
 */
export function* groupDeadline({ timeoutMs, noticeMs }) {
  let heard = [];
  for (;;) {
    const pass = heard.find(isSolPass);
    const isWarned = heard.some(isAlarm);
    const timeout = roundTimeout(heard, timeoutMs);
    const notice = timeout === null || noticeMs === undefined ? null : timeout - noticeMs;
    const warningAfter = (pass, heard) => {
      const beforeCull = whenClockShows(WARNING, pass, heard);
      return beforeCull === null ? null : Math.min(beforeCull, notice ?? Number.POSITIVE_INFINITY);
    };
    const warning = pass ? warningAfter(pass, heard) : notice;
    const isWarningOwed = !isWarned && (pass !== undefined || noticeMs !== undefined);
    const cutoff = pass ? whenClockShows(CULL, pass, heard) : timeout;
    if (pass || !isWarned) yield tellParent({ type: 'DEADLINE', cutoff });
    yield start('alarm', { at: isWarningOwed ? warning : cutoff });

    const isNews = (event) => {
      if (event.type === 'SCORED') return !pass && isSolPass(event);
      return event.type !== 'FLEET' || pass || !isWarned || roundTimeout([event], timeoutMs) !== timeout;
    };
    let event = yield nextEvent;
    while (!isNews(event)) event = yield nextEvent;
    if (event.type === 'DISMISS') return { ending: 'dismissed' };
    if (isAlarm(event) && !isWarningOwed) return { ending: pass ? 'culled' : 'timeout' };
    if (isAlarm(event)) yield tellParent({ type: 'WARN', at: warning });
    if (event.type === 'FLEET' && isWarned && !pass) {
      yield tellParent({ type: 'REPRIEVE' });
      heard = heard.filter((each) => !isAlarm(each));
    }
    heard.push(event);
    if (isSolPass(event)) {
      const { unit, at } = event;
      const warnAt = warningAfter(event, heard) ?? at + WARNING;
      yield tellParent({ type: 'ARMED', pass: { unit, at }, warnAt, cullAt: at + CULL });
    }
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
    if (event === pass) [over, mayRewind] = [[], !heard.slice(0, heard.indexOf(pass)).some(isAlarm)];
    if (isAlarm(event)) mayRewind = false;
    if (event.fleet === 'held') current ??= { from: event.at };
    if (event.fleet === 'running' && current) [over, current] = [[...over, { ...current, until: event.at }], null];
    if (event.startsAnew && mayRewind) [over, current] = [[], { from: pass.at }];
  }
  return current ? [...over, current] : over;
}
