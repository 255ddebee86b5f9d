import { readFile } from 'node:fs/promises';
import { type AgentOutcome, type AgentResult, SPOILED } from '../../actors/ports/agents.ts';
import type { JobResult } from '../../actors/ports/jobs.ts';
import { saysDiskIsFull } from '../../machines/errors.ts';
import { complaintIn } from '../sandbox/login/keeping/duty.ts';
import { asObject, parseJson } from '../text/json.ts';
import { plainText } from '../text/plain-text.ts';
import { type Dialect, isEventLine, type Printed, type Request, type Transcript } from './dialect.ts';
import { answerOutcome, errorOutcome, isErrorMessage } from './outcomes.ts';

const QUOTED_CHARACTERS = 600;
/** SIGHUP, SIGKILL and SIGTERM. */
const KILLED_EXITS = new Set<number | null>([129, 137, 143]);
const LIKE_CODE = /[;{}=]/;
/** A job does not say which of its streams was capped, but one this short was not. */
const SURELY_WHOLE = 2 ** 20;

interface Output {
  stdout: string;
  stderr: string;
  transcript: Transcript | undefined;
}

/** What a finished job of an agent program amounts to. If it lingered after its result, how it ended says nothing. */
export async function readCall(
  job: JobResult,
  dialect: Dialect,
  program: string,
  hasLingered = false,
  request: Request = {},
): Promise<AgentResult> {
  const [stdout, stderr] = await Promise.all([readFile(job.stdoutPath, 'utf8'), readFile(job.stderrPath, 'utf8')]);
  const transcript = transcriptOf(dialect, { stdout, stderr, finishedAt: job.finishedAt, request });
  const isSpoiled = job.heldMs !== undefined && [stdout, stderr].some(tellsOfFailedWrite);
  const outcome = isSpoiled
    ? SPOILED
    : (hasLingered && transcript?.outcome) || decideOutcome(job, { stdout, stderr, transcript }, program);
  return {
    ...withComplaint(outcome, stderr),
    finishedAt: job.finishedAt,
    tokens: transcript?.tokens ?? 0,
    contextTokens: transcript?.contextTokens ?? 0,
    ...(transcript?.usage && { usage: transcript.usage }),
    ...(job.heldMs !== undefined && { wasHeld: true }),
    stderrPath: job.stderrPath,
  };
}

function transcriptOf({ read, readWhole }: Dialect, printed: Printed): Transcript | undefined {
  if (readWhole) return readWhole(printed);
  // Lines that do not parse were cut where the log was capped.
  const lines = printed.stdout.split('\n').filter(isEventLine);
  return read(lines.map(parseJson).map(asObject), printed.finishedAt, printed.request);
}

/** A shell does not say why its `echo` failed. */
const tellsOfFailedWrite = (text: string): boolean => saysDiskIsFull(text) || /I\/O error|write error/.test(text);

/** The program knows only that it was refused. Why its login was not renewed is known outside the sandbox. */
function withComplaint(outcome: AgentOutcome, stderr: string): AgentOutcome {
  const complaint = plainText(complaintIn(stderr).slice(0, QUOTED_CHARACTERS));
  if (outcome.status !== 'failed' || outcome.message.includes(complaint)) return outcome;
  return { ...outcome, message: `${complaint} ${outcome.message}` };
}

function decideOutcome(job: JobResult, { stdout, stderr, transcript }: Output, program: string): AgentOutcome {
  const { outcome, retrying, expectedExit = 0 } = transcript ?? {};
  const failed = (what: string): AgentOutcome => ({ status: 'failed', message: `${program} ${what}.` });
  if (outcome && outcome.status !== 'answered') return outcome;
  if (retrying?.status === 'limited' || (retrying?.status === 'failed' && retrying.trouble)) return retrying;
  if (job.outcome === 'timeout') return { status: 'timeout' };
  if (job.outcome !== 'exited' || KILLED_EXITS.has(job.exitCode))
    return { status: 'failed', message: `${program} was ended before it answered.`, wasKilled: true };
  if (outcome && job.exitCode === expectedExit) return outcome;
  if (retrying) return retrying;

  if (job.exitCode !== 0 || (stdout.trim() === '' && isErrorMessage(stderr))) {
    // A plain-text backend may have printed code, which can speak of limits without being one.
    const isMessage = !transcript && (isErrorMessage(stdout) || !LIKE_CODE.test(stdout));
    const said = [isMessage ? stdout : '', stderr].map((text) => text.trim().slice(-QUOTED_CHARACTERS)).join(' ');
    return errorOutcome(`${program} exited with ${job.exitCode}. ${said}`, job.finishedAt);
  }
  if (transcript) return failed('stopped before it gave a result');
  return job.truncated && stdout.length > SURELY_WHOLE
    ? failed('printed more than its log keeps')
    : answerOutcome(stdout, job.finishedAt);
}
