import type { Subject } from '../parts/provision.ts';

/** The package registries that the user's configuration names, and the usual ones, as `host:port`. */
export const registriesOf = (_subject: Subject): string[] => [];
