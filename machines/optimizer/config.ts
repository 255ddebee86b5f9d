import * as z from 'zod';

const words = z.string().refine((text) => text.trim() !== '', 'must not be empty');

const scopePath = z.string().transform((entry, context) => {
  const parts = entry.split('/').filter((part) => part !== '' && part !== '.');
  const fault = faultOf(entry, parts);
  if (fault) context.addIssue(`${JSON.stringify(entry)} ${fault}`);
  return parts.join('/');
});

/** Its output is canonical, so two spellings of one configuration have one hash. */
export const configSchema = z.strictObject({
  goal: words,
  metric_cmd: words,
  guard_cmd: words,
  metric_direction: z.enum(['higher', 'lower']),
  scope_files: z
    .array(scopePath)
    .min(1, 'must name at least one file')
    .transform((paths) => [...new Set(paths)].sort()),
  max_iterations: z.int().min(1),
  min_delta: z.number().min(0).default(0),
});

export type OptimizeConfig = z.output<typeof configSchema>;
export type OptimizeConfigInput = z.input<typeof configSchema>;

function faultOf(entry: string, parts: string[]): string | undefined {
  if (/^([a-z]:)?[/\\]/i.test(entry)) return 'is absolute; give it relative to the checkout';
  if (entry.includes('\\')) return 'has a backslash; separate folders with "/"';
  if (/\p{Cc}/u.test(entry)) return 'has a control character';
  if (entry !== entry.trim()) return 'starts or ends with a space';
  if (parts.includes('..')) return 'has ".."; name a file inside the checkout directly';
  if (parts.length === 0 || entry.endsWith('/')) return 'is a directory; list its files';
  if (/[*?]/.test(entry)) return 'is a pattern; list the files one by one';
  if (parts.some((part) => part.toLowerCase() === '.git')) return 'is inside .git';
  return undefined;
}
