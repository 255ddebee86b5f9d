import type { AttemptRecord } from '../../../machines/optimizer/ledger.ts';
import { formatMetric } from '../../../machines/optimizer/metric.ts';
import { isGreen } from '../../../machines/round/ranking.ts';
import type { RoundSpec } from '../../../machines/round/spec.ts';
import type { Check } from '../../ports/worker.ts';
import { commandText, deadlineText, roughly, WORKSPACE } from '../../prompts/common.ts';
import { type Briefing, guidesText } from '../../prompts/guides.ts';
import { bullets, clipped, fenced, paragraphs, section } from '../../prompts/markdown.ts';
import { type EvidenceFolder, readRanking } from '../../records/evidence.ts';
import type { Ledger } from '../ledger.ts';
import { attemptFolder } from '../run-folder.ts';
import type { OptimizeTask } from './fleet.ts';
import { distinctCandidates, hypothesisOf } from './proposals.ts';

const ATTEMPTS_SHOWN = 30;
const ATTEMPTS_WITH_RIVALS = 3;

export function optimizePrompt(
  ledger: Ledger,
  evidence: EvidenceFolder,
  spec: RoundSpec<OptimizeTask>,
  guard: Check,
  briefing: Briefing,
): string {
  const { frozen, checkpoint, records } = ledger;
  const { trial } = spec.task;
  const { goal, metric_cmd, metric_direction, min_delta, scope_files } = frozen.config;
  return paragraphs(
    `# Your task\n\nImprove the metric below with one change that tests one hypothesis. ${WORKSPACE} It holds the best source so far.`,
    section('The goal', goal),
    guidesText(briefing),
    section(
      'The metric',
      fenced(metric_cmd),
      `The last line of its output is the metric, and ${metric_direction} is better. The best so far is ${formatMetric(checkpoint.best)}.${min_delta > 0 ? ` A gain of less than ${min_delta} does not count.` : ''}`,
      `${spreadText(ledger, spec.task)}${trial ? ` One run took ${roughly(trial.metricMs)}.` : ''}`,
      'Others share this machine while you work, so your own timings are rough. When all have stopped, your files are measured in a clean copy; what you say about your results is not used.',
    ),
    section('The guard', 'Only a change that passes this is measured.', commandText(guard, trial?.guardMs)),
    section(
      'What was tried',
      records.some(({ decision }) => decision === 'kept') && 'The kept changes are already in your folder.',
      records.some(({ decision }) => decision !== 'kept') &&
        'Do not repeat what was not kept, unless you know why it failed.',
      records.length > ATTEMPTS_SHOWN && `These are the last ${ATTEMPTS_SHOWN} of ${records.length} attempts.`,
      bullets(records.slice(-ATTEMPTS_SHOWN).map((record) => attemptText(evidence, record, records.length))),
    ),
    section(
      'Rules',
      bullets([
        `Only changes to these files are kept: ${scope_files.join(', ')}`,
        'Changing an existing test (inline tests and doc tests too), its configuration, or a file that either command runs fails the candidate. So does needing a change to any other file.',
        'Keep the behaviour for all inputs. Do not special-case the benchmark or the tests, print results of your own, or touch the clock.',
        'Leave complete files in the working folder; there is no need to commit. A stub or a placeholder fails the candidate.',
        'As your summary, state the hypothesis in one or two sentences: what you changed, and why that should move the metric.',
      ]),
    ),
    deadlineText(spec.clock),
  );
}

function spreadText(ledger: Ledger, { noise, trial }: OptimizeTask): string {
  if (noise === 'exact') return 'Every run of that source has given this very number.';
  if (noise === 'unknown') return 'One more run gave the same number. Its noise has not been measured.';
  const known = samplesOfBest(ledger);
  const samples = [...(known.length > 0 ? known : [ledger.checkpoint.best]), ...(trial ? [trial.metric] : [])];
  const [least, most] = [Math.min(...samples), Math.max(...samples)].map(formatMetric);
  const range = least === most ? '' : `: ${samples.length} runs of that source gave from ${least} to ${most}`;
  return `The metric is noisy${range}. A gain is kept only if it stands out from the noise over repeated runs.`;
}

/** Every recorded measurement of the source that is now the best. */
function samplesOfBest({ frozen, records }: Ledger): number[] {
  const kept = records.findLastIndex(({ decision }) => decision === 'kept');
  const first =
    kept < 0 ? frozen.baseline_samples : records[kept]?.measurement?.pairs.map(({ candidate }) => candidate);
  const later = records.slice(kept + 1).flatMap(({ measurement }) => measurement?.pairs ?? []);
  return [...(first ?? []), ...later.map(({ baseline }) => baseline)];
}

function attemptText(evidence: EvidenceFolder, record: AttemptRecord, attempts: number): string {
  const { iteration, hypothesis, decision, measurement } = record;
  const result =
    measurement?.reason ??
    `From ${formatMetric(record.metric_before)} to ${formatMetric(record.metric_after)}, guard ${record.guard}.`;
  const rivals = iteration > attempts - ATTEMPTS_WITH_RIVALS ? rivalsOf(evidence, record) : [];
  return [`Attempt ${iteration}, ${decision}: ${JSON.stringify(clipped(hypothesis, 600))} ${result}`, bullets(rivals)]
    .join('\n')
    .trimEnd();
}

function rivalsOf(evidence: EvidenceFolder, { iteration, hypothesis }: AttemptRecord): string[] {
  const key = attemptFolder(iteration);
  return distinctCandidates(readRanking(evidence, key)).flatMap((result) => {
    const stated = hypothesisOf(evidence, key, result.unit);
    const fate = isGreen(result) ? 'Measured no better' : 'Failed the guard';
    return stated === hypothesis ? [] : [`${fate}: ${JSON.stringify(stated)}`];
  });
}
