import type { Usage } from '../../machines/round/usage.ts';
import { asObject, asText, type JsonObject, sumOf } from '../text/json.ts';
import { spentOf, type Transcript } from './dialect.ts';

const OF_MESSAGE = ['input_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens', 'output_tokens'];
const OF_MODEL = ['inputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens', 'outputTokens'];
/** An alias, or a full name as Anthropic and the clouds spell it. */
const CLAUDES_OWN =
  /^(?:opus|sonnet|haiku|fable|opusplan|best|default)(?:\[\w+\])?$|(?:^|[./])claude-(?:\d|opus|sonnet|haiku|fable)/i;

type Spent = Pick<Transcript, 'tokens' | 'contextTokens' | 'usage'>;

/** What a call of `claude -p` spent. `model` is the one that was asked for. */
export function claudeUsage(events: JsonObject[], result: JsonObject | undefined, model: string | undefined): Spent {
  const messages = events.filter((event) => event.type === 'assistant').map((event) => asObject(event.message));
  // One message comes as several events, each with the usage of the whole.
  const counts = [...new Map(messages.map((message, index) => [message.id ?? index, message.usage])).values()];
  const byModel = asObject(result?.modelUsage);
  const usage = [
    totalOf(Object.values(byModel), OF_MODEL),
    totalOf([result?.usage], OF_MESSAGE),
    totalOf(counts, OF_MESSAGE),
  ].find((total) => spentOf(total) > 0);
  if (!usage) return { tokens: 0, contextTokens: 0 };

  const largest = counts.reduce<number>((most, count) => Math.max(most, sumOf(count, OF_MESSAGE)), 0);
  const names = [model, ...Object.keys(byModel), ...messages.map((message) => message.model)].map(asText);
  const dollars = knowsPrices(names, byModel) && sumOf(result, ['total_cost_usd']);
  // A proxy may give no usage for each message. What was not read from the cache is then close to the conversation.
  return {
    tokens: spentOf(usage),
    contextTokens: largest || spentOf(usage),
    usage: dollars ? { ...usage, dollars } : usage,
  };
}

function totalOf(counts: unknown[], keys: string[]): Usage {
  const [input = 0, cacheRead = 0, cacheWrite = 0, output = 0] = keys.map((key) =>
    counts.reduce<number>((sum, count) => sum + sumOf(count, [key]), 0),
  );
  return { input, cacheRead, cacheWrite, output };
}

/** The program prices a model that it does not know as Opus. A proxy may answer for an alias with another model. */
function knowsPrices(names: string[], byModel: JsonObject): boolean {
  const models = names.filter((name) => name && name !== '<synthetic>');
  const isGuessed = Object.values(byModel).some((counts) => asObject(counts).costBasis === 'unknown');
  return models.length > 0 && models.every((name) => CLAUDES_OWN.test(name)) && !isGuessed;
}
