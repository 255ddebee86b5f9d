import { asObject, asText } from '../../text/json.ts';
import { type EventReader, failure, step, toolCall, toolResult } from './steps.ts';

export function openCodeReader(): EventReader {
  let lastSaid = '';
  return (event) => {
    if (!('sessionID' in event || 'part' in event)) return undefined;
    const [part, error] = [asObject(event.part), asObject(event.error)];
    switch (event.type) {
      case 'text':
        lastSaid = asText(part.text);
        return step('said', lastSaid);
      case 'reasoning':
        return step('thought', asText(part.text));
      case 'tool_use': {
        const [tool, { input, output, status, error: message, metadata }] = [asText(part.tool), asObject(part.state)];
        const isError = status === 'error' || Boolean(asObject(metadata).exit);
        return [...toolCall(tool, input), ...toolResult(tool, asText(message) || asText(output), isError)];
      }
      case 'step_finish':
        return part.reason === 'stop' ? step('answer', lastSaid) : [];
      case 'error':
        return failure(asText(asObject(error.data).message) || asText(error.name));
      default:
        return [];
    }
  };
}
