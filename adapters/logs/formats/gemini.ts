import { asObject, asText } from '../../text/json.ts';
import { type AgentStep, type EventReader, failure, step, toolCall, toolResult } from './steps.ts';

export function geminiReader(): EventReader {
  const tools = new Map<unknown, string>();
  let words = '';
  /** Its words come in pieces, and are whole once something else follows. */
  function said(type: 'said' | 'answer'): AgentStep[] {
    const whole = step(type, words);
    words = '';
    return whole;
  }
  return (event) => {
    const error = asText(asObject(event.error).message);
    switch (event.type) {
      case 'init':
        return [];
      case 'message':
        if (event.role === 'assistant') words += asText(event.content);
        return 'role' in event ? [] : undefined;
      case 'tool_use':
        tools.set(event.tool_id, asText(event.tool_name));
        return [...said('said'), ...toolCall(asText(event.tool_name), event.parameters)];
      case 'tool_result':
        return toolResult(tools.get(event.tool_id) ?? '', error || asText(event.output), event.status === 'error');
      case 'result':
        if (event.status === 'error') return [...said('said'), ...failure(error)];
        return event.status === 'success' ? said('answer') : undefined;
      default:
        return undefined;
    }
  };
}
