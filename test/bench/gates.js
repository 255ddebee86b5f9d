import { availableParallelism } from 'node:os';
import { createCheckout, planOf, report, startPlan, succeed } from './rig.js';

const SECONDS = 4;
const FINDING = {
  title: 'Unmended',
  detail: 'So it is.',
  path: 'p0.txt',
  line: 1,
  reproducer: 'grep -q repair p0.txt',
};

/** Every fleet takes as long as one gate, and each unit writes a candidate of its own. */
const WORK = `[ -z "$CAMPAIGN_UNIT" ] || sleep ${SECONDS}
case $ask in generate | repair) echo $ask $CAMPAIGN_UNIT >p0.txt ;; esac`;
const WITH_FINDING = `${WORK}
[ $ask$CAMPAIGN_UNIT != refute01 ] || answer='${JSON.stringify({ findings: [FINDING] })}'`;

async function gatesWaitedFor(work) {
  async function secondsWith(gate) {
    const campaign = startPlan(planOf(1, 1, { gate, limits: { scoring: 2 } }), createCheckout(10), {
      STAND_IN_WORK: work,
    });
    const began = Date.now();
    return ((await succeed(campaign)).at - began) / 1000;
  }
  const instant = await secondsWith('sleep 0');
  return `${(((await secondsWith(`sleep ${SECONDS}`)) - instant) / SECONDS).toFixed(1)} gates`;
}

/** The lead units return when the other six have filled the slots, and the queue. */
async function runsUntilArmed() {
  const plan = planOf(1, 1);
  plan.phases[0].fitness = `test -s p0.txt; sleep ${SECONDS}`;
  const work =
    'case $ask in generate) case $CAMPAIGN_UNIT in 0[1-4]) sleep 1 ;; esac; echo $CAMPAIGN_UNIT >p0.txt ;; esac';
  const campaign = startPlan(plan, createCheckout(10), { STAND_IN_WORK: work });
  await succeed(campaign);
  const [armed] = campaign.eventsOf('round.armed');
  const returned = campaign.eventsOf('unit.returned').find(({ unit }) => unit <= '04');
  return `${((armed.time - returned.time) / 1000 / SECONDS).toFixed(1)} fitness runs, on ${availableParallelism()} cores`;
}

export default async function benchGates() {
  report('Waited for, with ten distinct candidates', await gatesWaitedFor(WORK));
  report('  and with a repair', await gatesWaitedFor(WITH_FINDING));
  report("From a lead unit's return to the armed clock, behind six others", await runsUntilArmed());
}
