import { availableParallelism } from 'node:os';
import { median } from 'simple-statistics';
import { createCheckout, ms, planOf, report, startPlan, until } from './rig.js';

const spin = (turns) => `awk 'BEGIN { for (turn = 0; turn < ${turns}; turn++); }'`;

/** One Sol of each squad returns a right candidate while all its neighbours use the processor without pause. */
export default async function benchSaturation() {
  for (const [lineages, busy] of [
    [1, false],
    [1, true],
    [2, true],
    [4, true],
  ]) {
    const plan = planOf(1, lineages);
    plan.phases[0].fitness = `test -s p0.txt && ${spin(2e7)}`;
    const work = `case $ask$CAMPAIGN_UNIT in generate01) sleep 8; echo done >p0.txt ;; generate*) ${busy ? spin(1e11) : 'sleep 600'} ;; esac`;
    const campaign = startPlan(plan, createCheckout(10), { STAND_IN_WORK: work });
    await until(() => campaign.eventsOf('unit.scored').length === lineages);
    const scored = campaign.eventsOf('unit.scored');
    const waits = scored.map(
      ({ round, time }) => time - campaign.eventsOf('unit.returned').find((event) => event.round === round).at,
    );
    const green = `${scored.filter(({ status }) => status === 'GREEN').length} of ${lineages} green`;
    report(
      `Return to score, ${busy ? 9 * lineages : 0} busy units on ${availableParallelism()} cores`,
      ms(median(waits)),
      green,
    );
    campaign.child.kill('SIGTERM');
    await campaign.ended;
  }
}
