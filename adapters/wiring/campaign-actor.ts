import { assign, forwardTo, fromCallback, sendParent, setup } from 'xstate';
import type { CampaignResult } from '../../actors/campaign/result.ts';
import type { CampaignRun } from '../../actors/campaign/run-campaign.ts';
import type { Grant } from '../../machines/commander/choices.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { CampaignError } from '../../machines/errors.ts';
import type { Timed } from '../../machines/time.ts';
import { systemClock } from '../clock/system-clock.ts';
import { launchCampaign } from './campaign.ts';
import type { CampaignOptions } from './campaign-options.ts';

/** What a parent machine can send to a campaign. */
export type CampaignControl =
  | { type: 'authorize'; grants: Grant[] }
  | { type: 'cull'; lineage: string }
  | { type: 'note'; text: string }
  | { type: 'dismiss'; finding: string; reason?: string }
  | { type: 'pause' }
  | { type: 'stop' }
  | { type: 'detach' };

type RunReport =
  | { type: 'announced'; event: Timed<CampaignEvent> }
  | { type: 'ended'; result: CampaignResult }
  | { type: 'failed'; error: unknown };

/** Runs whose state was left. Each owns its folder until its jobs have ended. */
const stopping = new Set<Promise<unknown>>();

const run = fromCallback<CampaignControl, CampaignOptions>(({ input, sendBack, receive, self }) => {
  const controls: CampaignControl[] = [];
  let campaign: CampaignRun | undefined;
  let isLeft = false;

  /** An event has no answer, so the parent hears of a refusal. Any other error ends the run too. */
  function refused(error: CampaignError): void {
    if (error.code !== 'BAD_INPUT') return;
    const time = (input.ports?.clock ?? systemClock).now();
    sendBack({ type: 'announced', event: { type: 'campaign.noted', message: error.message, time } });
  }

  /** Only a run can work out its folder, so it is tried at once, and again when one that may own that folder has ended. */
  async function relay(): Promise<RunReport | undefined> {
    if (isLeft) return undefined;
    const earlier = [...stopping];
    campaign = launchCampaign(input, { parent: self });
    for (const control of controls) obey(campaign, control, refused);
    for await (const event of campaign.events) {
      if (event.type === 'campaign.ended' && event.code === 'OWNED' && earlier.length > 0)
        return Promise.race(earlier).then(relay);
      sendBack({ type: 'announced', event });
    }
    return { type: 'ended', result: await campaign.result };
  }

  receive((control) => {
    controls.push(control);
    if (campaign) obey(campaign, control, refused);
  });
  // Not at once: on re-entry XState may start this invocation before it stops the last.
  Promise.resolve()
    .then(relay)
    .then(
      (report) => report && sendBack(report),
      (error: unknown) => sendBack({ type: 'failed', error }),
    );
  return () => {
    isLeft = true;
    const stopped: Promise<unknown> = Promise.allSettled([campaign?.stop()]).then(() => stopping.delete(stopped));
    stopping.add(stopped);
  };
});

function obey(campaign: CampaignRun, control: CampaignControl, refused: (error: CampaignError) => void): void {
  if (control.type === 'authorize') campaign.authorize(control.grants);
  else if (control.type === 'cull') campaign.cull(control.lineage);
  else if (control.type === 'note') campaign.note(control.text).catch(refused);
  else if (control.type === 'dismiss') campaign.dismiss(control.finding, control.reason).catch(refused);
  else void campaign[control.type]();
}

/**
 * A campaign as a child of your own machine. Its events are sent to the parent, `onDone` gets its result and `onError`
 * its `CampaignError`. Leaving the state stops it. It keeps its own snapshot, so invoking it again resumes it.
 */
export const campaignActor = setup({
  types: {} as {
    input: CampaignOptions;
    context: { options: CampaignOptions; result: CampaignResult | null };
    events: CampaignControl | RunReport;
    output: CampaignResult;
  },
  actors: { run },
}).createMachine({
  id: 'campaign',
  context: ({ input }) => ({ options: input, result: null }),
  initial: 'running',
  states: {
    running: {
      invoke: { id: 'run', src: 'run', input: ({ context }) => context.options },
      on: {
        authorize: { actions: forwardTo('run') },
        cull: { actions: forwardTo('run') },
        note: { actions: forwardTo('run') },
        dismiss: { actions: forwardTo('run') },
        pause: { actions: forwardTo('run') },
        stop: { actions: forwardTo('run') },
        detach: { actions: forwardTo('run') },
        announced: { actions: sendParent(({ event }) => event.event) },
        ended: { target: 'ended', actions: assign({ result: ({ event }) => event.result }) },
        failed: {
          actions: ({ event }) => {
            throw event.error;
          },
        },
      },
    },
    ended: { type: 'final' },
  },
  output: ({ context }) => context.result as CampaignResult,
});
