export interface Checkup {
  name: 'git' | 'repository' | 'sandbox' | 'units' | 'judges';
  /** Only `broken` keeps every campaign from running. */
  health: 'ok' | 'warning' | 'broken';
  detail: string;
  /** How to mend it. Null when there is nothing to mend. */
  fix: string | null;
}

export const healthy = (name: Checkup['name'], detail: string): Checkup => ({ name, health: 'ok', detail, fix: null });
