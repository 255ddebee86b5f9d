import { orUndefined } from '../errors/or-undefined.ts';

/** A variable that a process inherited from a job. Its name holds the token, so the markers of nested jobs add up. */
export interface JobMarker {
  token: string;
  folder: string;
}

/** Encoded, because `ps` separates variables with spaces. */
export const markerValue = (folder: string): string => encodeURIComponent(folder);

/** The wrapper swaps this for CAMPAIGN_JOB_<token> in its command's environment. */
export const wrapperMarkerName = (token: string): string => `CAMPAIGN_WRAPPER_${token}`;

export function findMarkers(environment: string): JobMarker[] {
  const matches = environment.matchAll(/(?<![^\0 ])CAMPAIGN_(?:JOB|WRAPPER)_([0-9a-z]+)=(%2F[^\0\s]*)/g);
  return [...matches].flatMap(
    ([, token = '', value = '']) => orUndefined(() => ({ token, folder: decodeURIComponent(value) })) ?? [],
  );
}
