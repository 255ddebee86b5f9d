import type { CommanderContext } from '../../machines/commander/context.ts';
import { isUngated } from '../../machines/commander/plan.ts';
import type { CampaignOverview, RoundOverview } from '../../machines/overview/overview.ts';
import { standingText } from '../../machines/overview/standing.ts';
import { withFindings } from '../../machines/proving/findings.ts';
import { type Candidate, candidateOf, NO_WORK, type Work } from '../../machines/proving/work.ts';
import { rankResults } from '../../machines/round/ranking.ts';
import type { RoundKind } from '../../machines/round/result.ts';
import type { SupervisorContext } from '../../machines/supervisor/context.ts';
import { caveatsOf } from '../commander/caveats.ts';
import { failedRunOf } from '../proving/checker.ts';
import type { Finished } from '../records/sequels.ts';
import { closestWork, type LineageWork, leadOf } from './best-work.ts';
import { setAsideLines } from './causes.ts';
import type { StoredCampaign } from './opening.ts';
import { type SetbackTools, worthOf } from './setback.ts';

const CODE_ROUNDS: RoundKind[] = ['generate', 'repair', 'integrate'];

export interface BestTree {
  /** Null while there is nothing but the base. */
  tree: string | null;
  /** Whether it is the tree of a checkpoint. */
  isCommitted: boolean;
  /** What it has and has not passed, a sentence a line. */
  standing: string[];
}

type Snapshot = StoredCampaign['snapshot'];
type Tools = Pick<SetbackTools, 'records' | 'evidence'>;

/** The best work of a stored campaign, however it ended, and also while it runs. */
export function bestTreeOf(tools: Tools, snapshot: Snapshot, overview: CampaignOverview): BestTree {
  const { context } = snapshot;
  const { head, barrier, plan, replay, isSequel } = context;
  if (!plan) return { tree: null, isCommitted: false, standing: [] };
  const frozen = tools.records.get('plan', plan.ref);
  const ids = frozen.plan.phases.map(({ id }) => id);
  const { lineage, work } = closestWork(barrier, [...squadsIn(snapshot), ...scoredIn(overview, context)]);
  const lead = leadOf(work);
  const isCommitted = !lead || lead.tree === head.tree;
  const tree = lead?.tree ?? head.tree;
  if (tree === frozen.base.tree) return { tree: null, isCommitted: false, standing: [] };

  const step = replay && tools.records.get('rebase', replay.ref).steps[replay.done];
  const phaseIndex = step?.index ?? context.phaseIndex;
  const [done, left] = [ids.slice(0, phaseIndex), ids.slice(phaseIndex + Number(!isCommitted))];
  const setAside = setAsideLines(tools, withFindings(context.dismissed ?? [], work.findings));
  const caveats = [caveatsOf(tools.evidence, frozen, isCommitted ? head : undefined) ?? [], setAside].flat();
  const stage = stageOf(snapshot);
  const isLast = stage === 'checkpointing' && barrier.phase.id === null && !step;
  if (stage === 'complete' || stage === 'pushing' || isLast) {
    const gate = isUngated(frozen.plan) ? '' : ', the full gate';
    const proof = isSequel
      ? `It is the whole result, and has passed its tests${gate.replace(',', ' and')}. The final review came before the ${replay ? 'rebase' : 'revision'}.`
      : `It is the whole result, and has passed its tests${gate} and the final review${isCommitted ? '' : ', but is not all committed'}.`;
    return { tree, isCommitted, standing: [proof, ...caveats] };
  }
  const place = barrier.phase.id === null ? 'the final check' : [barrier.phase.id, lineage ?? []].flat().join('/');
  const standing = [
    done.length > 0 && `It has the checkpoint of ${done.join(', ')}, where the gate was green.`,
    lead && !isCommitted && `It has the best candidate of ${place}, which ${standingOf(tools, snapshot, work, lead)}.`,
    left.length > 0 && `It has nothing for ${left.join(', ')}.`,
    isSequel
      ? `The ${replay ? 'rebase' : 'revision'} is not finished.`
      : `It has not passed the final review${frozen.plan.finalGate ? ' and the final gate' : ''}.`,
  ];
  return { tree, isCommitted, standing: [...standing.flatMap((line) => line || []), ...caveats] };
}

/** Until a rebase has something to show, the best work is what was complete on the old base. */
export function workBeforeRebase(
  records: Tools['records'],
  { snapshot: { context }, extras }: StoredCampaign,
): (BestTree & Finished) | undefined {
  const { replay } = context;
  if (!replay || replay.done === replay.count || !extras.sequel) return undefined;
  const finished = records.get('finished', extras.sequel.fromRef);
  const standing = [
    'It is the work as it was complete on the old base, where the full gate was green.',
    'The rebase is not finished, and none of this has passed on the new base.',
  ];
  return { ...finished, tree: finished.head.tree, isCommitted: true, standing };
}

function standingOf({ records, evidence }: Tools, snapshot: Snapshot, work: Work, lead: Candidate): string {
  const { barrier } = snapshot.context;
  const contract = records.get('contract', barrier.phase.contractRef);
  if (stageOf(snapshot) === 'checkpointing')
    return `${standingText(lead)}, the gate and its review, and waits to be committed`;
  const run = lead.tree === work.best?.tree ? failedRunOf(evidence, work.failure) : undefined;
  const isReviewed =
    work.refutation !== null || barrier.wave.finalists.some(({ champion }) => champion.tree === lead.tree);
  return `${worthOf(lead, work, contract, run)}${isReviewed ? '' : '. It has not been through review'}`;
}

/** The commander's state, or the one that it waits to go on in. */
function stageOf({ value, context }: Snapshot): string | undefined {
  if (value === 'waiting') return context.wait?.resumeAt;
  return typeof value === 'string' ? value : Object.keys(value)[0];
}

/** The squads that were at work when the snapshot was stored. */
function squadsIn({ children }: Snapshot): LineageWork[] {
  const stored = Object.values(children) as { src: string; snapshot?: { context: SupervisorContext } }[];
  return stored.flatMap(({ src, snapshot }) =>
    src === 'supervisor' && snapshot
      ? { lineage: snapshot.context.place.lineage, work: snapshot.context.progress }
      : [],
  );
}

/** What unfinished rounds have scored, which no squad has taken in yet. */
function scoredIn({ round, squads }: CampaignOverview, { barrier }: CommanderContext): LineageWork[] {
  const isOpen = ({ kind, clock, place }: RoundOverview): boolean =>
    CODE_ROUNDS.includes(kind) && clock !== 'ended' && (place.phase ?? null) === barrier.phase.id;
  const rounds = [round, ...squads.map((squad) => squad.round)].flatMap((each) => (each && isOpen(each) ? each : []));
  return rounds.flatMap(({ key, place, units }) => {
    const results = units.flatMap(({ result }) => (result?.candidate ? result : []));
    const [top] = rankResults(results, barrier.phase.medianRule);
    return top ? { lineage: place.lineage, work: { ...NO_WORK, best: candidateOf(key, top) } } : [];
  });
}
