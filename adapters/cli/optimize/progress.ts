import { backendName, describeFleet, formatMetric, type OptimizerEvent, type Timed } from '../../../index.ts';
import { longJobText } from '../display/long-jobs.ts';
import { inline, timeOfDay } from '../display/words.ts';

/** One line for each event that a person follows a run by. */
export function progressLine(event: Timed<OptimizerEvent>): string | undefined {
  switch (event.type) {
    case 'fleet.seated':
      return inline(describeFleet(event.fleet), 1000);
    case 'attempt.started':
      return `Attempt ${event.iteration} of ${event.budget}: a fleet tries to beat ${formatMetric(event.best)}`;
    case 'unit.scored':
      return `  unit ${event.unit}: ${event.status === 'GREEN' ? 'passes the guard' : `${event.status}. ${inline(event.reason)}`}`;
    case 'round.armed':
      return `  the other units have until ${timeOfDay(event.cullAt)}`;
    case 'backend.held':
      return `  ${backendName(event)} is ${event.trouble ?? 'at its usage limit'}; waiting${event.until ? ` until ${timeOfDay(event.until)}` : ''}`;
    case 'backend.released':
      return `  ${backendName(event)} answers again`;
    case 'job.running':
      return `  ${longJobText(event, event.time)}`;
    case 'sample.taken':
      return `  measured ${event.subject}: ${event.value === null ? 'the metric failed' : formatMetric(event.value)}`;
    case 'attempt.recorded': {
      const { iteration, decision, hypothesis, measurement } = event.record;
      return `Attempt ${iteration}, ${decision}: ${inline(hypothesis)}\n  ${measurement?.reason}`;
    }
    default:
      return undefined;
  }
}
