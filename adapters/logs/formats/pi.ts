import { asObject, asText, type JsonObject } from '../../text/json.ts';
import { type AgentStep, type EventReader, failure, objectsIn, step, textIn, toolCall, toolResult } from './steps.ts';

const OTHER_EVENTS =
  /^(session$|session_info_|(agent|turn|message|tool_execution|auto_retry|compaction|summarization|queue|entry|thinking_level)_)/;

export const piReader = (): EventReader => (event) => {
  const tool = asText(event.toolName);
  switch (event.type) {
    case 'message_end':
      return stepsOfMessage(asObject(event.message));
    case 'tool_execution_start':
      return toolCall(tool, event.args);
    case 'tool_execution_end':
      return toolResult(tool, textIn(asObject(event.result).content), event.isError === true);
    default:
      return OTHER_EVENTS.test(asText(event.type)) ? [] : undefined;
  }
};

function stepsOfMessage({ role, content, stopReason, errorMessage }: JsonObject): AgentStep[] {
  if (role !== 'assistant') return [];
  return [
    ...objectsIn(content).flatMap(({ thinking }) => step('thought', asText(thinking))),
    ...step(stopReason === 'stop' ? 'answer' : 'said', textIn(content)),
    ...failure(asText(errorMessage)),
  ];
}
