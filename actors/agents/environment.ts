import type { Place } from '../../machines/round/result.ts';

export const placeVariables = ({ phase, lineage, generation }: Place): Record<string, string> => ({
  ...(phase === undefined ? {} : { CAMPAIGN_PHASE: phase }),
  ...(lineage === undefined ? {} : { CAMPAIGN_LINEAGE: lineage }),
  CAMPAIGN_GENERATION: String(generation),
});
