export interface Checkup {
  name: 'git' | 'repository' | 'sandbox' | 'fleet' | 'units' | 'judges';
  /** Only `broken` keeps every campaign from running. */
  health: 'ok' | 'warning' | 'broken';
  detail: string;
  /** How to mend it. Null when there is nothing to mend. */
  fix: string | null;
  /** The provider kept the check from its end, so the backend may still be broken. */
  isUnchecked?: true;
}

const checkupOf =
  (health: Checkup['health']) =>
  (name: Checkup['name'], detail: string, fix: string | null = null): Checkup => ({ name, health, detail, fix });

export const healthy = checkupOf('ok');
export const warning = checkupOf('warning');
export const unchecked = (...given: Parameters<typeof warning>): Checkup => ({
  ...warning(...given),
  isUnchecked: true,
});
export const broken = checkupOf('broken');
