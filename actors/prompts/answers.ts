import * as z from 'zod';

// The smallest valid answer to each schema means "carry on", so the order of enum values matters.

export const codeAnswer = z.strictObject({
  outcome: z.enum(['done', 'impossible']).describe('"impossible" only when the task cannot be done as specified'),
  summary: z.string().describe('What you did and how the tests went, or exactly why it cannot be done'),
});

export const harnessAnswer = z.strictObject({
  ...codeAnswer.shape,
  tests: z.int().min(1).describe('The total that the command will report once a correct implementation exists'),
});

export const experimentAnswer = z.strictObject({
  outcome: z.enum(['done', 'impossible']).describe('"impossible" only when no change within the rules can help'),
  summary: z
    .string()
    .describe('Your hypothesis in one or two sentences: what you changed, and why that moves the metric'),
});

export const citation = z.strictObject({
  path: z.string().describe('An existing file, relative to the root of the workspace'),
  line: z.int().min(1),
});

export type Citation = z.infer<typeof citation>;

export const reconAnswer = z.strictObject({
  facts: z.array(z.strictObject({ ...citation.shape, fact: z.string().max(1000) })).max(12),
});

export const refuteAnswer = z.strictObject({
  findings: z
    .array(
      z.strictObject({
        title: z.string().max(200),
        detail: z
          .string()
          .max(3000)
          .describe('The input, what happens, what should happen, and which requirement says so'),
        ...citation.shape,
        reproducer: z
          .string()
          .max(16_000)
          .nullable()
          .describe('A self-contained sh script that exits non-zero while the defect exists and 0 once it is fixed'),
      }),
    )
    .max(5),
});

/** Candidates are shown under letters, so that nobody knows who wrote which. */
export const labelsFor = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => String.fromCharCode(65 + index));

const rankingAnswer = (labels: string[]) =>
  z.strictObject({
    ranking: z.array(z.enum(labels)).min(labels.length).max(labels.length).describe('Every candidate once, best first'),
    reasons: z.string().max(3000).describe('The concrete differences that decided it'),
  });

export const compareAnswer = (labels: string[]) =>
  z.strictObject({
    ...rankingAnswer(labels).shape,
    ties: z
      .array(z.array(z.enum(labels)).max(labels.length))
      .max(labels.length)
      .describe('Groups of candidates that are equally good, if any'),
    sharedDefect: z
      .string()
      .max(1500)
      .nullable()
      .describe('A defect that every candidate has: the input, what happens and what should. Otherwise null'),
  });

/** What is accepted as such an answer. */
export const comparison = (labels: string[]) =>
  compareAnswer(labels).partial().required({ ranking: true, reasons: true });

export type Comparison = z.infer<ReturnType<typeof comparison>>;

export const vetHarnessAnswer = (labels: string[]) =>
  z.strictObject({
    ...rankingAnswer(labels).shape,
    objections: z
      .array(
        z.strictObject({
          harness: z.enum(labels),
          kind: z.enum(['wrong-count', 'passes-wrong-code', 'fails-right-code']),
          detail: z.string().max(1500),
        }),
      )
      .max(8)
      .describe('Only what makes a harness unfit to score with'),
  });
