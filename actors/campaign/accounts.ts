import type { CampaignEvent } from '../../machines/commander/events.ts';
import { isWithin } from '../../machines/paths.ts';
import type { Models, Occupant } from '../../machines/round/roster.ts';
import { moneyFor } from '../../machines/round/spend.ts';
import { abortable } from '../host/deferred.ts';
import type { Effects } from '../host/effects.ts';
import type { AgentSpend, RunningAgent } from '../ports/agents.ts';
import type { AgentReturn, PlacedOrder, Worker } from '../ports/worker.ts';

type CallEnded = Extract<CampaignEvent, { type: 'call.ended' }>;

export interface Accounts {
  /** The same worker, which announces the cost of each call once, in whichever run it learns of it. */
  worker: Worker;
  /** The events for the calls that the end of the run cut off. Their jobs must have been ended. */
  close(): Promise<CallEnded[]>;
}

export function keepAccounts(
  worker: Worker,
  { announce, save }: Pick<Effects<CallEnded>, 'announce' | 'save'>,
  models: Models,
  earlier: readonly CampaignEvent[],
): Accounts {
  const counted = new Set(earlier.flatMap((event) => (event.type === 'call.ended' ? idOf(event) : [])));
  const underWay = new Map<string, PlacedOrder>();

  function enter(order: PlacedOrder, spend: AgentSpend | undefined): CallEnded[] {
    underWay.delete(order.key);
    // A call that was refused outright cost nothing. Any other was paid for, even if it reported no tokens.
    const isFree =
      spend?.tokens === 0 && (spend.status === 'limited' || (spend.status === 'failed' && !spend.wasKilled));
    if (!spend || isFree) return [];
    const { startedAt, tokens, usage } = spend;
    const call = { call: order.key, startedAt };
    if (counted.has(idOf(call))) return [];
    counted.add(idOf(call));
    const money = moneyFor(usage, occupantOf(models, order)?.price);
    return [{ type: 'call.ended', ...call, model: order.model, tokens, ...(usage && { usage }), ...money }];
  }

  /** Stored before the caller goes on, since its next attempt hides this one from a resume. */
  async function store(events: CallEnded[], signal: AbortSignal): Promise<void> {
    events.forEach(announce);
    if (events.length > 0) await abortable(save(), signal);
  }

  // A log that is gone must not fail the run.
  const leftBy = async (order: PlacedOrder): Promise<CallEnded[]> =>
    enter(order, await worker.spentBy?.(order).catch(() => undefined));
  const leftByAll = async (orders: PlacedOrder[]): Promise<CallEnded[]> =>
    (await Promise.all(orders.map(leftBy))).flat();

  function watch(order: PlacedOrder, running: RunningAgent<AgentReturn>): RunningAgent<AgentReturn> {
    underWay.set(order.key, order);
    return {
      ...running,
      async wait(signal) {
        const result = await running.wait(signal);
        await store(enter(order, { ...result, startedAt: running.startedAt }), signal);
        return result;
      },
    };
  }

  return {
    close: () => leftByAll([...underWay.values()]),
    worker: {
      ...worker,
      async runAgent(order, signal) {
        // The new job replaces the log of one that was lost.
        await store(await leftBy(order), signal);
        return watch(order, await worker.runAgent(order, signal));
      },
      async findAgent(order) {
        const running = await worker.findAgent(order);
        return running && watch(order, running);
      },
      async endAgent(order) {
        const running = await worker.endAgent(order);
        if (!running) (await leftBy(order)).forEach(announce);
        return running && watch(order, running);
      },
      async endAll(key) {
        await worker.endAll(key);
        (await leftByAll([...underWay.values()].filter((order) => isWithin(order.key, key)))).forEach(announce);
      },
    },
  };
}

const idOf = ({ call, startedAt }: Pick<CallEnded, 'call' | 'startedAt'>): string => `${call}@${startedAt}`;

/** One model may be seated behind two programs, at two prices. */
function occupantOf(models: Models, { model, program }: PlacedOrder): Occupant | undefined {
  const seated = Object.values(models).filter((occupant) => occupant.model === model);
  const same = seated.filter((occupant) => JSON.stringify(occupant.program) === JSON.stringify(program));
  return (same.length > 0 ? same : seated).find(({ price }) => price);
}
