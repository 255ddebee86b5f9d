export interface Checkup {
  name: 'git' | 'repository' | 'sandbox' | 'fleet' | 'units' | 'judges';
  /** Only `broken` keeps every campaign from running. */
  health: 'ok' | 'warning' | 'broken';
  detail: string;
  /** How to mend it. Null when there is nothing to mend. */
  fix: string | null;
}

const checkupOf =
  (health: Checkup['health']) =>
  (name: Checkup['name'], detail: string, fix: string | null = null): Checkup => ({ name, health, detail, fix });

export const healthy = checkupOf('ok');
export const warning = checkupOf('warning');
export const broken = checkupOf('broken');
