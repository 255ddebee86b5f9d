import { STATE_FOLDER } from '../state-folder.ts';
import type { Place } from './result.ts';

/** The step of a campaign that some evidence belongs to. */
export interface Site {
  /** The step's own key. */
  folder: string;
  /** Such as `generate` or `checkpoint`. Before the first phase it is `base` or `plan`, and it is empty where unknown. */
  step: string;
  place?: Place;
}

const { phases, final, baseline, planning } = STATE_FOLDER;
const IN_STEP = new RegExp(
  `^(?:${phases.name}/([^/]+)/(?:squads/([^/]+)/g(\\d+)|commander)|${final.name})/(?:\\d+-)?([^/]+)`,
);
const EARLY_STEPS = new Map([
  [baseline.name, 'base'],
  [planning.name, 'plan'],
]);

export function siteOf(key: string): Site {
  const [folder, phase, lineage, generation = 0, step = ''] = IN_STEP.exec(key) ?? [];
  if (folder)
    return { folder, step, place: { ...(phase && { phase }), ...(lineage && { lineage }), generation: +generation } };
  const [area = ''] = key.split('/');
  return { folder: area, step: EARLY_STEPS.get(area) ?? '' };
}
