import { join } from 'node:path';
import * as z from 'zod';
import type { Cost } from '../../machines/proving/setup.ts';
import type { Place } from '../../machines/round/result.ts';
import { placeVariables } from '../agents/environment.ts';
import { layExhibits } from '../contests/exhibits.ts';
import { seatInWorkspace } from '../contests/workspace-seat.ts';
import type { EffectScope } from '../host/effects.ts';
import type { AgentResult } from '../ports/agents.ts';
import type { Layout } from '../ports/workspaces.ts';
import { paragraphs, section } from '../prompts/markdown.ts';
import type { Resources } from './resources.ts';

const ASKS_PER_DECISION = 3;
const SHORTEST_TIMEOUT_MS = 20 * 60_000;
const SUPERVISOR_MODEL = 'opus';

export type QuestionName =
  'plan' | 'split' | 'revision' | 'brief' | 'diagnosis' | 'selection' | 'rulings' | 'confirmation' | 'cause' | 'choice';

export interface Question<Answer> {
  name: QuestionName;
  key: string;
  /** With a lineage it goes to that squad's SL, and without one to the CMDR. */
  place: Place;
  prompt: string;
  schema: z.ZodType<Answer>;
  /** What the judge can read. */
  layout: Omit<Layout, 'overlays'>;
  /** Candidates to lay beside it, as patches to that tree. */
  exhibits?: string[];
  /** What is wrong with an answer that fits the schema. */
  vet?(answer: Answer): Promise<string | null>;
}

export interface Decision<Answer> {
  /** The last answer that fit the schema, if any did. */
  answer: Answer | undefined;
  /** Why that answer cannot be used as it is, after every ask. */
  complaint: string | null;
  /** Announces the decision and gives its cost. Call it last, so that it is stored with the effect's result. */
  settle(): Cost;
}

/** One fresh, read-only call of an SL or the CMDR. */
export async function decide<Answer>(
  resources: Resources,
  question: Question<Answer>,
  scope: EffectScope,
): Promise<Decision<Answer>> {
  const { files, state, settings, effects, clock } = resources;
  const { name, key, place, schema, layout } = question;

  async function complain(result: AgentResult): Promise<string | null> {
    if (result.status !== 'answered') return 'There was no answer.';
    const parsed = schema.safeParse(result.structured);
    return parsed.success
      ? ((await question.vet?.(parsed.data)) ?? null)
      : `It did not fit the schema.\n${z.prettifyError(parsed.error)}`;
  }

  const { result, waitedMs } = await resources.caller.call(
    {
      role: 'judge',
      model: place.lineage === undefined ? settings.commander : SUPERVISOR_MODEL,
      folder: join(state, key),
      asks: ASKS_PER_DECISION,
      complain,
      async prepare(complaint, folder) {
        const { cwd, confinement } = await seatInWorkspace(resources, key, layout, scope.signal);
        await layExhibits(resources, cwd, layout.tree, question.exhibits ?? []);
        const promptPath = join(folder, 'prompt.md');
        files.write(
          promptPath,
          paragraphs(question.prompt, section('An earlier answer to this was refused', complaint)),
        );
        const timeoutMs = timeoutOf(resources);
        return {
          cwd,
          confinement,
          promptPath,
          timeoutMs,
          schema: z.toJSONSchema(schema),
          env: { ...placeVariables(place), CAMPAIGN_QUESTION: name },
        };
      },
    },
    scope,
  );
  resources.workspaces.release(key);
  const complaint = await complain(result);
  const answer = result.status === 'answered' ? schema.safeParse(result.structured).data : undefined;
  files.write(join(state, key, 'answer.json'), JSON.stringify({ answer, complaint }, null, 1));
  return {
    answer,
    complaint,
    settle() {
      effects.announce({ type: 'decision.made', place, question: name, tokens: result.tokens });
      if (complaint)
        effects.announce({
          type: 'campaign.noted',
          place,
          message: `No usable ${name} came in ${ASKS_PER_DECISION} asks, so the cautious default stands.`,
        });
      return { at: clock.now(), tokens: result.tokens, waitedMs };
    },
  };
}

export const longestDecisionMs = (resources: Resources): number => ASKS_PER_DECISION * timeoutOf(resources);

const timeoutOf = ({ settings }: Resources): number =>
  Math.max(settings.project.limits.roundTimeout * 1000, SHORTEST_TIMEOUT_MS);
