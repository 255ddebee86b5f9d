import * as z from 'zod';

// The smallest valid answer to each schema means "carry on", so the order of enum values matters.

export const codeAnswer = z.strictObject({
  outcome: z.enum(['done', 'impossible']).describe('"impossible" only when the task cannot be done as specified'),
  summary: z.string().describe('What you did and the tally you saw, or exactly why it cannot be done'),
});

export const harnessAnswer = z.strictObject({
  ...codeAnswer.shape,
  tests: z.int().min(1).describe('The total that the command will report once a correct implementation exists'),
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

export const compareAnswer = (labels: string[]) =>
  z.strictObject({
    ranking: z.array(z.enum(labels)).min(labels.length).max(labels.length).describe('Every candidate once, best first'),
    reasons: z.string().max(3000).describe('The concrete differences that decided it'),
  });

export const vetHarnessAnswer = (labels: string[]) =>
  z.strictObject({
    ...compareAnswer(labels).shape,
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
