/** What the file system records about a file, beside its bytes. */
export interface FileMarks {
  /** Differs after any write, also of the same bytes. Undefined for what is not a regular file. */
  stamp(path: string): string | undefined;
  isFolder(path: string): boolean;
  isExecutable(path: string): boolean;
  makeExecutable(path: string): void;
}
