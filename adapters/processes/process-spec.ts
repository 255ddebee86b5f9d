/** A program to start, with absolute paths and its whole environment. */
export interface ProcessSpec {
  argv: string[];
  cwd: string;
  stdinPath: string | undefined;
  env: NodeJS.ProcessEnv;
}
