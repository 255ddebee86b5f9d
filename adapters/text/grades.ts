const GRADES: Record<string, string> = {
  closed: 'succeeded',
  advanced: 'got further than any before it',
  'ruled-out': 'got no further, but ruled something out',
  unmoved: 'got no further',
};

/** How a generation did. The first has none to be compared with, so any candidate at all is graded as an advance. */
export const gradeText = ({ grade, generation }: { grade: string; generation: number }): string =>
  generation === 0 && grade !== 'closed' ? 'ended without a winner' : (GRADES[grade] ?? grade);
