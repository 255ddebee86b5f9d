import { join } from 'node:path';
import { type Backend, seatKey } from '../../actors/agents/probes.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { hasTrafficLog, readTraffic } from '../sandbox/network/traffic.ts';
import { parseJson } from '../text/json.ts';

interface KnownRoutes {
  /** As `host:port`. */
  backend: string[];
  /** When the last of them was found. */
  foundAt: number;
}

/** Where each backend is: in the standard fleet, that of each role. A wrapper keeps that to itself, so only a probe's connections can tell. */
export interface Routes {
  of(seat: Backend): KnownRoutes | undefined;
  learn(seat: Backend, probeFolder: string, at: number): KnownRoutes | undefined;
}

export function createRoutes(state: string): Routes {
  const pathOf = (seat: Backend): string =>
    join(state, STATE_FOLDER.probes.key(`${seatKey(seat) ?? seat.role}-routes.json`));
  const of: Routes['of'] = (seat) => parseJson(diskFiles.read(pathOf(seat)) ?? '') as KnownRoutes | undefined;
  return {
    of,
    learn(seat, probeFolder, at) {
      const known = of(seat);
      if (!hasTrafficLog(probeFolder)) return known;
      const backend = [...new Set([...(known?.backend ?? []), ...readTraffic(probeFolder, 'reached')])];
      if (known?.backend.length === backend.length) return known;
      const found = { backend, foundAt: backend.length > 0 ? at : 0 };
      diskFiles.write(pathOf(seat), JSON.stringify(found));
      return found;
    },
  };
}
