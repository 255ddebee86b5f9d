import { asObject, asText, type JsonObject } from '../../text/json.ts';

const NOT_THE_MODEL = /tool|function|command|user|system|thinking|thought|reasoning/i;
const NOT_ITS_WORDS = /tool|prompt|input|args|arguments|param|schema|thinking|reasoning/i;
const WORDS = /^(text|content|message|result|response|answer|reply|output)$/;
const ERROR = /^(error|errorMessage|finalError)$/;
const DEEPEST = 12;

/** Something that a program's events report. A `value` is anything else in which the answer's JSON may be. */
export type Report = { words: string } | { error: string } | { value: string | JsonObject };

/** What `key=value dotted.path` picks from an event. A path goes through every item of a list. */
export function select(event: JsonObject, selector: string): unknown[] {
  const conditions = selector.split(/ +/);
  const at = (path = ''): unknown[] =>
    path.split('.').reduce<unknown[]>((values, key) => values.flatMap((value) => asObject(value)[key] ?? []), [event]);
  const path = conditions.pop();
  const holds = (condition: string): boolean => {
    const [key, ...wanted] = condition.split('=');
    return at(key).some((value) => typeof value !== 'object' && String(value) === wanted.join('='));
  };
  return conditions.every(holds) ? at(path) : [];
}

/** In order. Words that were streamed in parts are joined. With `answer`, only what that selects is the model's. */
export function reportsIn(events: JsonObject[], answer: string | undefined): Report[] {
  const reports: Report[] = [];
  let streaming: { words: string } | undefined;
  for (const event of events) {
    const guessed = reportsOf(event, '', 0);
    const own = answer ? [...selectedIn(event, answer), ...guessed.filter((report) => 'error' in report)] : guessed;
    const words = own.find((report) => 'words' in report);
    const isPart = words && (answer !== undefined || event.delta === true);
    if (isPart && streaming) streaming.words += words.words;
    for (const report of own) if (!(isPart && streaming && report === words)) reports.push(report);
    streaming = isPart ? (streaming ?? words) : undefined;
  }
  return reports;
}

function selectedIn(event: JsonObject, answer: string): Report[] {
  const texts = select(event, answer).map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  return texts.length > 0 ? [{ words: texts.join('\n') }] : [];
}

/** What the model was given is left out: a file that it read must not pass for its answer, or for an error. */
function reportsOf(value: unknown, key: string, depth: number): Report[] {
  if (!value || depth > DEEPEST || NOT_ITS_WORDS.test(key)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => reportsOf(item, key, depth + 1));
  if (typeof value === 'string')
    return [ERROR.test(key) ? { error: value } : WORDS.test(key) ? { words: value } : { value }];
  if (typeof value !== 'object') return [];
  const object = value as JsonObject;
  const kind = `${asText(object.type)} ${asText(object.role)}`;
  if (NOT_THE_MODEL.test(kind) || object.severity === 'warning') return [];
  if (ERROR.test(key) || /\berror\b/.test(kind))
    return Object.keys(object).length > 0 ? [{ error: JSON.stringify(object) }] : [];
  return [{ value: object }, ...Object.entries(object).flatMap(([name, inner]) => reportsOf(inner, name, depth + 1))];
}
