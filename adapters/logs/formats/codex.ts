import { asObject, asText, type JsonObject } from '../../text/json.ts';
import { type AgentStep, type EventReader, failure, objectsIn, step, textIn } from './steps.ts';

const IN_SHELL = /^\S*\b(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"\\]*)"|(\S+))$/;

export function codexReader(): EventReader {
  const begun = new Set<unknown>();
  let lastSaid = '';
  return (event) => {
    const [type, item] = [asText(event.type), asObject(event.item)];
    if (type === 'error' && typeof event.message === 'string') return failure(event.message);
    if (type === 'turn.failed') return failure(asText(asObject(event.error).message));
    if (type === 'turn.completed') return step('answer', lastSaid);
    if (!/^(thread|turn|item)\./.test(type)) return undefined;
    if (!type.startsWith('item.')) return [];
    const beginning = begun.has(item.id) ? [] : beginningOf(item);
    if (type !== 'item.completed') {
      begun.add(item.id);
      return beginning;
    }
    begun.delete(item.id);
    if (item.type === 'agent_message') lastSaid = asText(item.text);
    return [...beginning, ...endOf(item)];
  };
}

function beginningOf(item: JsonObject): AgentStep[] {
  switch (item.type) {
    case 'command_execution': {
      const command = asText(item.command);
      return step('ran', IN_SHELL.exec(command)?.slice(1).join('') ?? command);
    }
    case 'file_change':
      return objectsIn(item.changes).flatMap(({ path, kind }) =>
        step('edited', `${asText(path)}${kind === 'delete' ? ' (deleted)' : ''}`),
      );
    case 'mcp_tool_call':
      return step('used', `${asText(item.server)} ${asText(item.tool)} ${JSON.stringify(item.arguments ?? {})}`);
    default:
      return [];
  }
}

function endOf(item: JsonObject): AgentStep[] {
  const hasFailed = item.status === 'failed' || item.status === 'declined';
  switch (item.type) {
    case 'agent_message':
      return step('said', asText(item.text));
    case 'reasoning':
      return step('thought', asText(item.text));
    case 'web_search':
      return step('searched', asText(item.query));
    case 'error':
      return failure(asText(item.message));
    case 'command_execution': {
      const [output, code] = [asText(item.aggregated_output), item.exit_code];
      const ending = typeof code === 'number' ? `Exit code ${code}` : 'It was not run';
      return hasFailed || code ? step('error', `${ending}\n${output}`) : step('result', output);
    }
    default:
      return hasFailed
        ? step('error', asText(asObject(item.error).message) || 'It failed.')
        : step('result', textIn(asObject(item.result).content));
  }
}
