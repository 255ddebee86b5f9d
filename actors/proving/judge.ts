import * as z from 'zod';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { Limits } from '../../machines/commander/plan.ts';
import type { Cost } from '../../machines/proving/setup.ts';
import type { Place } from '../../machines/round/result.ts';
import type { Occupant } from '../../machines/round/roster.ts';
import type { Caller, Inquiry } from '../agents/caller.ts';
import { placeVariables } from '../agents/environment.ts';
import { acrossEdits } from '../agents/questions.ts';
import type { EffectScope } from '../host/effects.ts';
import type { AgentResult } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import type { TreeLayout } from '../ports/worker.ts';
import { exhibitsOf, type Named } from '../prompts/exhibits.ts';
import { paragraphs, section } from '../prompts/markdown.ts';
import type { Enclosures } from '../records/enclosures.ts';
import type { EvidenceFolder } from '../records/evidence.ts';

const ASKS_PER_DECISION = 3;
const SHORTEST_TIMEOUT_MS = 20 * 60_000;

type QuestionName =
  'plan' | 'split' | 'revision' | 'brief' | 'diagnosis' | 'selection' | 'rulings' | 'confirmation' | 'cause' | 'choice';

export interface JudgeQuestion<Answer> {
  name: QuestionName;
  key: string;
  /** With a lineage it goes to that squad's SL, and without one to the CMDR. */
  place: Place;
  prompt: string;
  schema: z.ZodType<Answer>;
  /** What the judge can read. */
  layout: TreeLayout;
  /** Candidates to lay beside it, as patches to that tree. */
  exhibits?: string[] | Named[];
  /** The other files that the prompt refers to. */
  enclosures?: Enclosures;
  /** What is wrong with an answer that fits the schema. */
  vet?(answer: Answer): Promise<string | null>;
}

export interface Judgement<Answer> {
  /** The last answer that fit the schema, if any did. */
  answer: Answer | undefined;
  /** Why that answer cannot be used as it is, after every ask. */
  complaint: string | null;
  /** Announces the decision and gives its cost. Call it last, so that it is stored with the effect's result. */
  settle(): Cost;
}

/** One fresh, read-only call of an SL or the CMDR. */
export type Judge = <Answer>(question: JudgeQuestion<Answer>, scope: EffectScope) => Promise<Judgement<Answer>>;

interface JudgeOptions {
  caller: Caller;
  evidence: EvidenceFolder;
  clock: Clock;
  announce(event: CampaignEvent): void;
  models: { supervisor: Occupant; commander: Occupant };
  limits: Limits;
  /** The latest edit of the plan. */
  edition?: string;
  inform(prompt: string, isForVerdict: boolean): string;
}

export function createJudge({
  caller,
  evidence,
  clock,
  announce,
  models,
  limits,
  edition,
  inform,
}: JudgeOptions): Judge {
  return async ({ name, key, place, prompt, schema, layout, exhibits = [], enclosures, vet }, scope) => {
    async function complain(result: AgentResult): Promise<string | null> {
      if (result.status !== 'answered') return 'There was no answer.';
      const parsed = schema.safeParse(result.structured);
      return parsed.success
        ? ((await vet?.(parsed.data)) ?? null)
        : `It did not fit the schema.\n${z.prettifyError(parsed.error)}`;
    }

    const order: Inquiry['order'] = {
      role: 'judge',
      ...(place.lineage === undefined ? models.commander : models.supervisor),
      layout,
      exhibits: [...exhibitsOf(layout.tree, exhibits), ...(enclosures?.values() ?? [])],
      schema: z.toJSONSchema(schema),
      timeoutMs: timeoutOf(limits),
      env: { ...placeVariables(place), CAMPAIGN_QUESTION: name },
    };
    const ask = (complaint: string | null): string =>
      inform(paragraphs(prompt, section('An earlier answer to this was refused', complaint)), true);
    const own = { key, order, prompt: ask, asks: ASKS_PER_DECISION, complain };
    // A plan is derived before any edit, and outside any phase.
    const inquiry =
      name === 'plan' ? own : await acrossEdits({ caller, evidence }, { name, place, prompt, edition }, own, scope);
    const { result, waitedMs } = await caller.call(inquiry, scope);
    const complaint = await complain(result);
    const answer = result.status === 'answered' ? schema.safeParse(result.structured).data : undefined;
    evidence.write(`${inquiry.key}/answer.json`, JSON.stringify({ answer, complaint }, null, 1));
    return {
      answer,
      complaint,
      settle() {
        const message = `No usable ${name} came in ${ASKS_PER_DECISION} asks, so the cautious default stands.`;
        announce({ type: 'decision.made', place, question: name, tokens: result.tokens });
        if (complaint) announce({ type: 'campaign.noted', place, message });
        return { at: clock.now(), tokens: result.tokens, waitedMs };
      },
    };
  };
}

export const longestDecisionMs = (limits: Limits): number => ASKS_PER_DECISION * timeoutOf(limits);

const timeoutOf = ({ roundTimeout }: Limits): number => Math.max(roundTimeout * 1000, SHORTEST_TIMEOUT_MS);
