import { isIP } from 'node:net';
import type { Purpose } from '../../../actors/ports/jobs.ts';
import { destinationsOf, isLoopback, OPEN, servicesIn } from '../../../machines/commander/destinations.ts';
import { registriesOf } from '../files/registries.ts';
import { proxyVariables } from '../parts/addresses.ts';
import { builtProgram } from '../parts/built.ts';
import { type Provision, type Subject, THROWAWAY_ROOT } from '../parts/provision.ts';
import { listeningPorts } from './listening-ports.ts';
import { nameFiles, ownNames } from './name-files.ts';
import { type NetworkRules, PROXY_PORT } from './rules.ts';
import { startTrafficLog } from './traffic.ts';

const LISTENER_PATH = `${THROWAWAY_ROOT}/listener.cjs`;

interface Rights {
  listed?: true;
  registries?: true;
  /** Connections to ports of this machine that are not allowed are noticed too. */
  isWatched?: true;
  turn: NetworkRules['turn'];
}

// An agent also reaches its backend. A probe has no tools, and reaches anything, to show where that is.
const RIGHTS: Record<Purpose, Rights> = {
  test: { listed: true, turn: 'holds' },
  diagnosis: { listed: true, isWatched: true, turn: 'holds' },
  setup: { listed: true, registries: true, turn: 'holds-once-used' },
  'own-setup': { listed: true, registries: true, isWatched: true, turn: 'holds-once-used' },
  unit: { listed: true, registries: true, turn: 'yields' },
  judge: { turn: 'yields' },
  probe: { listed: true, isWatched: true, turn: 'yields' },
};

export interface Network extends Provision {
  /** `own` has only a loopback. `relayed` also has the sidecar's listeners on it. */
  kind: 'shared' | 'own' | 'relayed';
  /** Addresses of other machines that have to lead to those listeners. */
  addresses: string[];
  rules?: NetworkRules;
}

/** `agentHosts` are what an agent's program is known to need. */
export function networkOf(subject: Subject, agentHosts: string[]): Network {
  const { folder, inherited } = subject;
  const { purpose = 'test', network = [], backend = [] } = subject.confinement;
  const { turn, isWatched, ...rights } = RIGHTS[purpose];
  const listed = rights.listed ? network : [];
  const needed = [...agentHosts, ...backend, ...(rights.registries ? registriesOf(subject) : [])];
  const unshared = turn === 'holds' ? [] : servicesIn(needed);
  const services = purpose === 'probe' ? [] : servicesIn(listed).filter((port) => !unshared.includes(port));
  const upstream = proxyVariables(inherited);
  if (network.includes(OPEN)) {
    const holds = turn === 'holds' && services.length > 0;
    const rules = holds ? { folder, allowed: [], aliased: [], upstream, services, turn } : undefined;
    return { kind: 'shared', addresses: [], env: upstream, rules };
  }

  const allowed = [...listed, ...needed].flatMap(destinationsOf);
  const hosts = [...new Set(allowed.map(({ host }) => host))].filter((host) => !isLoopback(host));
  const aliased = hosts.filter((host) => !isIP(host) && !host.startsWith('*'));
  const own = ownNames();
  const seeds = nameFiles(folder, own, aliased);
  if (allowed.length === 0 && !isWatched) return { kind: 'own', addresses: [], seeds };

  startTrafficLog(folder);
  const watched = isWatched ? [80, 443, ...listeningPorts()] : [];
  const ports = [...new Set([PROXY_PORT, ...allowed.map(({ port }) => port), ...watched])];
  const addresses = hosts.filter((host) => isIP(host));
  const direct = [...own.filter((name) => !aliased.includes(name)), '127.0.0.1', '::1', '0.0.0.0'];
  return {
    kind: 'relayed',
    addresses,
    rules: { folder, allowed: purpose === 'probe' ? 'anything' : allowed, aliased, upstream, services, turn },
    seeds: [...seeds, { from: builtProgram('listener'), to: LISTENER_PATH }],
    programs: [process.execPath],
    env: { ...throughProxy(direct), CAMPAIGN_NODE: process.execPath },
    prelude: [
      `NODE_OPTIONS= NODE_EXTRA_CA_CERTS= NODE_V8_COVERAGE= "$CAMPAIGN_NODE" ${LISTENER_PATH} ${ports.join(' ')} || exit`,
      'unset CAMPAIGN_NODE NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE',
      'exec 3>&-',
    ],
  };
}

function throughProxy(direct: string[]): Record<string, string> {
  const proxy = `http://127.0.0.1:${PROXY_PORT}`;
  const variables = Object.entries({ http_proxy: proxy, https_proxy: proxy, no_proxy: direct.join(',') });
  return Object.fromEntries(
    variables.flatMap(([name, value]) => [
      [name, value],
      [name.toUpperCase(), value],
    ]),
  );
}
