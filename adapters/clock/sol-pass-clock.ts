import { SOL_PASS_CLOCK } from '../../machines/arbiter/machine.ts';
import type { SolPassClock } from '../../machines/commander/budget.ts';
import { CampaignError } from '../../machines/errors.ts';

/** Four minutes and five, unless a test shortens them. */
export function solPassClockFrom(env: NodeJS.ProcessEnv): SolPassClock {
  const read = (name: string, lawfulMs: number): number => {
    if (!env[name]) return lawfulMs;
    if (env.CAMPAIGN_TEST_MODE !== '1')
      throw new CampaignError('BAD_INPUT', `${name} is for tests, and needs CAMPAIGN_TEST_MODE=1. Unset it.`);
    const ms = Number(env[name]) * 1000;
    if (!(ms >= 0 && ms <= lawfulMs))
      throw new CampaignError('BAD_INPUT', `${name} must be from 0 to ${lawfulMs / 1000} seconds, not "${env[name]}".`);
    return ms;
  };
  const warnAfterMs = read('TEST_SOL_PASS_WARNING', SOL_PASS_CLOCK.warnAfterMs);
  return {
    warnAfterMs,
    cullAfterMs: warnAfterMs + read('TEST_SOL_PASS_GRACE', SOL_PASS_CLOCK.cullAfterMs - SOL_PASS_CLOCK.warnAfterMs),
  };
}
