import { join } from 'node:path';

/** Where the sandbox of a `setup` keeps what it writes outside its workspace. */
export const downloadsAt = (folder: string) => ({
  /** The job's `/`. */
  root: join(folder, 'root'),
  /** Newer than all that the sandbox put there itself, and older than all that the command wrote. */
  stamp: join(folder, 'stamp'),
  /** The credentials that the job was given, one a line, so that they can be struck from what it leaves. */
  secrets: join(folder, 'secrets'),
});
