import type { AgentStep, AgentSummary, LogEntry } from '../../../index.ts';
import { parseJson } from '../../text/json.ts';
import { paint, type Tone } from './output.ts';
import { inColumns, inline, moment, placeName } from './words.ts';

const TONES: Partial<Record<AgentStep['type'], Tone>> = {
  thought: 'quiet',
  result: 'quiet',
  error: 'bad',
  limit: 'warning',
  answer: 'good',
};
const LABEL_WIDTH = 'searched  '.length;
const ENDINGS: Record<AgentSummary['status'], string> = {
  waiting: 'It is waiting to be called. --follow shows its steps as they come.',
  working: 'It is still working. --follow shows its steps as they come.',
  finished: 'It has finished.',
  failed: 'It failed.',
  timeout: 'It ran out of time.',
  stopped: 'It was stopped before it finished.',
};

/** Gives the painted lines of each entry in turn. An agent's words are indented, so that they cannot pass for ours. */
export function createLogView(now: number): (entry: LogEntry) => string[] {
  let previous: AgentStep | undefined;
  return (entry) => {
    switch (entry.type) {
      case 'waiting':
        return [paint('quiet', 'Waiting for it to start.')];
      case 'agent':
        return [paint('strong', headingOf(entry, now)), ''];
      case 'attempt':
        previous = undefined;
        return ['', paint('strong', `Attempt ${entry.number}`)];
      case 'end': {
        const score = entry.score ? ` Its result: ${inline(entry.score)}.` : '';
        return ['', `${ENDINGS[entry.status]}${score}`, paint('quiet', `Whole log: ${entry.folder}`)];
      }
      default: {
        const lines = linesOf(entry, previous);
        previous = entry;
        return lines;
      }
    }
  };
}

const whoIs = ({ unit }: AgentSummary): string => (/^\d/.test(unit) ? `Unit ${unit}` : `The ${unit.toUpperCase()}`);

function headingOf(agent: AgentSummary, now: number): string {
  const { model, place, step, name, startedAt } = agent;
  const started = startedAt === null ? '' : `, from ${moment(startedAt, now)}`;
  return inline(
    `${whoIs(agent)} (${model}) in ${place ? `${placeName(place)}, ` : ''}${step}${started}: ${name}`,
    1000,
  );
}

function linesOf({ type, text }: AgentStep, previous: AgentStep | undefined): string[] {
  const structured = type === 'answer' || type === 'said' ? parseJson(text) : undefined;
  const isRepeat = type === 'answer' && previous?.type === 'said' && previous.text === text;
  const body = isRepeat ? '(as above)' : typeof structured === 'object' ? JSON.stringify(structured, null, 2) : text;
  const label = type === 'result' || (type === 'output' && previous?.type === type) ? '' : type;
  const tone = TONES[type] ?? 'plain';
  return body
    .split('\n')
    .map(
      (line, index) => paint(TONES[type] ?? 'busy', (index === 0 ? label : '').padEnd(LABEL_WIDTH)) + paint(tone, line),
    );
}

/** A row for each agent, under the name that picks it. */
export function agentRows(agents: AgentSummary[], now: number): string[] {
  const rows = agents.map(({ name, model, status, startedAt, score }) =>
    [name, model, startedAt === null ? '' : moment(startedAt, now), status, score ?? ''].map((cell) => inline(cell)),
  );
  return inColumns(rows);
}
