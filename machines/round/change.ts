export interface FileChange {
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** The mode or the type changed, or the file is binary, so that lines do not tell the whole change. */
  opaque: boolean;
  addedLines: string[];
  removedCount: number;
}

export const linesOf = ({ addedLines, removedCount }: FileChange): number => addedLines.length + removedCount;
