import { join } from 'node:path';
import type { AgentCall } from '../../actors/ports/agents.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { hasTrafficLog, readTraffic } from '../sandbox/network/traffic.ts';
import { parseJson } from '../text/json.ts';

type Role = AgentCall['role'];

interface KnownRoutes {
  /** As `host:port`. */
  backend: string[];
  /** When the last of them was found. */
  foundAt: number;
}

/** Where each role's backend is. A wrapper keeps that to itself, so only a probe's connections can tell. */
export interface Routes {
  of(role: Role): KnownRoutes | undefined;
  learn(role: Role, probeFolder: string, at: number): KnownRoutes | undefined;
}

export function createRoutes(state: string): Routes {
  const pathOf = (role: Role): string => join(state, STATE_FOLDER.probes.key(`${role}-routes.json`));
  const of: Routes['of'] = (role) => parseJson(diskFiles.read(pathOf(role)) ?? '') as KnownRoutes | undefined;
  return {
    of,
    learn(role, probeFolder, at) {
      const known = of(role);
      if (!hasTrafficLog(probeFolder)) return known;
      const backend = [...new Set([...(known?.backend ?? []), ...readTraffic(probeFolder, 'reached')])];
      if (known?.backend.length === backend.length) return known;
      const found = { backend, foundAt: backend.length > 0 ? at : 0 };
      diskFiles.write(pathOf(role), JSON.stringify(found));
      return found;
    },
  };
}
