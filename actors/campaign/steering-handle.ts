import { CampaignError } from '../../machines/errors.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import type { Clock } from '../ports/clock.ts';
import type { Directions } from '../steering/directions.ts';
import { addDismissal, addNote } from '../steering/requests.ts';

/** Each resolves once it is on disk, and rejects with a `CampaignError` if it is refused. */
export interface SteeringHandle {
  /** Adds guidance to every round and decision that has not started. */
  note(text: string): Promise<void>;
  /** Rebuts a finding in the user's name, by its id or the start of it. */
  dismiss(finding: string, reason?: string): Promise<void>;
}

interface Opened {
  directions: Directions;
  overview(): CampaignOverview;
  catchUp(): void;
}

/** What is asked before the run has its state folder waits for `open`, and so still comes before any round. */
export function createSteeringHandle(
  clock: Clock,
  ended: () => Promise<unknown>,
): { handle: SteeringHandle; open(campaign: Opened): void } {
  const early: ((campaign: Opened) => void)[] = [];
  let opened: Opened | undefined;

  const request = (add: (campaign: Opened) => void): Promise<void> =>
    new Promise((resolve, reject) => {
      function carryOut(campaign: Opened): void {
        try {
          add(campaign);
          campaign.catchUp();
          resolve();
        } catch (error) {
          reject(error);
        }
      }
      // Not at once, since a listener may ask from inside a transition.
      if (opened) return queueMicrotask(() => carryOut(opened as Opened));
      early.push(carryOut);
      ended().then(() => reject(new CampaignError('NO_CAMPAIGN', 'The run ended before it began.')), reject);
    });

  return {
    handle: {
      note: (text) => request(({ directions, overview }) => addNote(directions, overview(), text, clock.now())),
      dismiss: (finding, reason) =>
        request(({ directions, overview }) => addDismissal(directions, overview(), { finding, reason }, clock.now())),
    },
    open(campaign) {
      opened = campaign;
      for (const carryOut of early.splice(0)) carryOut(campaign);
    },
  };
}
