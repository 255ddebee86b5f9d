import { asObject, asText, type JsonObject } from '../../text/json.ts';
import { type AgentStep, type EventReader, failure, objectsIn, step, textIn, toolCall, toolResult } from './steps.ts';

/** The tool by which it gives its answer, which the result repeats. */
const ANSWERING = 'StructuredOutput';

export function claudeReader(): EventReader {
  const tools = new Map<unknown, string>();

  function stepsOfBlock(block: JsonObject): AgentStep[] {
    if (block.type === 'tool_use') {
      tools.set(block.id, asText(block.name));
      return block.name === ANSWERING ? [] : toolCall(asText(block.name), block.input);
    }
    if (block.type !== 'tool_result')
      return [...step('thought', asText(block.thinking)), ...step('said', asText(block.text))];
    const [tool = '', isError] = [tools.get(block.tool_use_id), block.is_error === true];
    return tool === ANSWERING && !isError ? [] : toolResult(tool, textIn(block.content), isError);
  }

  return (event) => {
    const blocks = objectsIn(asObject(event.message).content);
    switch (event.type) {
      case 'assistant':
        // An API error comes as a message too, and then again as the result.
        return event.error ? [] : blocks.flatMap(stepsOfBlock);
      case 'user':
        return blocks.filter(({ type }) => type === 'tool_result').flatMap(stepsOfBlock);
      case 'system':
        return event.subtype === 'api_retry'
          ? failure(`API error ${event.error_status ?? 'with no status'} (${asText(event.error)}). It tries again.`)
          : [];
      case 'rate_limit_event':
        return limitOf(asObject(event.rate_limit_info));
      case 'result':
        return ['subtype', 'is_error', 'result'].some((key) => key in event) ? resultOf(event) : undefined;
      default:
        return 'session_id' in event && 'uuid' in event ? [] : undefined;
    }
  };
}

function limitOf({ status, resetsAt }: JsonObject): AgentStep[] {
  const reset = new Date(typeof resetsAt === 'number' ? resetsAt * 1000 : Number.NaN).toJSON();
  return status === 'rejected' ? step('limit', `The usage limit is reached${reset ? `, until ${reset}` : ''}.`) : [];
}

function resultOf({ subtype, is_error, result, errors, structured_output }: JsonObject): AgentStep[] {
  if (is_error || asText(subtype).startsWith('error'))
    return failure(asText(result) || [errors].flat().map(asText).join(' ') || `It failed (${asText(subtype)}).`);
  return step('answer', structured_output == null ? asText(result) : JSON.stringify(structured_output));
}
