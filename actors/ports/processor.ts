export interface Processor {
  cores: number;
  /** Whether far more is running than the cores can serve, so that a timeout may not be the candidate's fault. */
  isSwamped(): boolean;
}
