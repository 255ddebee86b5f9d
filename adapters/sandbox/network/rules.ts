import type { Destination } from '../../../machines/commander/destinations.ts';

export const PROXY_PORT = 61_080;
export const NAME_SERVER = '127.77.0.0';

/** The loopback address that stands, in a job's network, for the host with this index. */
export const aliasAt = (index: number): string => `127.77.${(index + 1) >> 8}.${(index + 1) & 255}`;

/** What the sidecar lets through. Plain data. */
export interface NetworkRules {
  /** The job's folder, for the log of its traffic. */
  folder: string;
  allowed: Destination[] | 'anything';
  /** The hosts that the job's /etc/hosts gives an alias, in order. */
  aliased: string[];
  /** The user's own proxy variables. */
  upstream: Record<string, string>;
  /** Ports of listed services on this machine, which one job at a time may hold. */
  services: number[];
  /** A job that yields uses a service only while none holds it. */
  turn: 'holds' | 'holds-once-used' | 'yields';
}
