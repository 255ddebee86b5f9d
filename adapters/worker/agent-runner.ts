import { dirname, join } from 'node:path';
import { draftOf } from '../../actors/agents/caller.ts';
import { withReturn } from '../../actors/agents/returns.ts';
import { type Agents, type RunningAgent, SPOILED } from '../../actors/ports/agents.ts';
import type { Vault } from '../../actors/ports/vault.ts';
import {
  type AgentOrder,
  type AgentReturn,
  type AgentWorker,
  type Exhibit,
  type Frozen,
  type PlacedOrder,
  setupError,
} from '../../actors/ports/worker.ts';
import { createEvidence, withPatches } from '../../actors/records/evidence.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { parseJson } from '../text/json.ts';
import type { Lease, Workspace } from '../workspaces/workspaces.ts';
import { captureCandidate } from './capture.ts';
import { cutFilesIn, shortageOf } from './cut-files.ts';
import { tellsOfRefusedRename } from './refused-renames.ts';
import type { Routes } from './routes.ts';
import { siteOf } from './site.ts';
import type { Workplace } from './workplace.ts';

/** What is kept of a workspace once its agent has ended. */
interface Handover {
  root?: string;
  frozen?: Frozen;
  /** In place of the work, where a full disk may have spoiled it. */
  cutFiles?: string[];
}

/** Runs agents in blind workspaces, each held from the start of an attempt until its work is frozen. */
export function createAgentRunner(
  { state, workspaces, confine }: Workplace,
  agents: Agents,
  vault: Vault,
  routes: Routes | undefined,
): AgentWorker {
  const evidence = createEvidence(diskFiles, state);
  const leaseOf = ({ key }: PlacedOrder): string => dirname(key);
  const handoverPath = ({ key }: Pick<PlacedOrder, 'key'>): string => join(state, key, 'handover.json');
  const handoverOf = (key: string) => parseJson(diskFiles.read(handoverPath({ key })) ?? '') as Handover | undefined;
  const cutInEarlierCalls = (order: PlacedOrder): string[] =>
    diskFiles
      .list(join(state, leaseOf(order)))
      .filter((name) => name.startsWith('call-'))
      .flatMap((name) => handoverOf(join(leaseOf(order), name))?.cutFiles ?? []);

  async function seat(order: AgentOrder, signal: AbortSignal): Promise<Workspace> {
    const { key, layout, exhibits = [] } = order;
    if (!layout) {
      diskFiles.makeFolder(join(state, key, 'empty'));
      return { path: join(state, key, 'empty'), readable: [] };
    }
    const take = (inputSetup: boolean): Promise<Lease> =>
      workspaces.lease(leaseOf(order), { ...layout, overlays: [], inputSetup }, signal);
    const own = await take(false);
    const lease = 'setupFailed' in own && layout.tree !== layout.input ? await take(true) : own;
    if ('setupFailed' in lease) {
      const { logPath } = lease.setupFailed;
      throw setupError(logPath, diskFiles.tail(logPath, 2000));
    }
    for (const exhibit of exhibits) diskFiles.write(join(lease.path, exhibit.path), await contentOf(exhibit));
    return lease;
  }

  async function contentOf(exhibit: Exhibit): Promise<string | Uint8Array> {
    if ('text' in exhibit) return exhibit.text;
    const patch = await withPatches(vault, evidence).keepPatch(exhibit.from, exhibit.to);
    return diskFiles.readBytes(join(state, patch)) ?? '';
  }

  async function handOver(order: PlacedOrder, call = { wasHeld: false, wasWatched: true }): Promise<Handover> {
    const stored = handoverOf(order.key);
    if (stored) return stored;
    const { layout, capture } = order;
    const workspace = workspaces.find(leaseOf(order));
    const root = workspace && siteOf(workspace).cwd;
    if (workspace?.layers && tellsOfRefusedRename(join(state, order.key))) workspaces.avoidOverlays();
    const shortage = capture ? shortageOf(join(state, order.key), call) : 'none';
    const frozen =
      layout && capture && (await captureCandidate({ workspaces, vault }, leaseOf(order), layout.input, capture));
    const tree = draftOf(frozen ?? undefined);
    const suspects = layout && tree ? await cutFilesIn(vault, layout.tree, tree, shortage) : [];
    // With no full disk in sight, a file that comes out the same size twice is meant to.
    const cutFiles = suspects.filter((file) => shortage === 'certain' || !cutInEarlierCalls(order).includes(file));
    const handover: Handover = cutFiles.length > 0 ? { cutFiles } : { root, frozen: frozen ?? undefined };
    await diskFiles.writeDurablyAside(handoverPath(order), Buffer.from(JSON.stringify(handover)));
    return handover;
  }

  const watch = (order: PlacedOrder, running: RunningAgent): RunningAgent<AgentReturn> =>
    withReturn(diskFiles, running, async (result) => {
      if (order.probe) return { routedAt: routes?.learn(order, join(state, order.key), result.finishedAt)?.foundAt };
      if (!order.layout) return {};
      const call = { wasHeld: result.wasHeld === true, wasWatched: !running.hasFinished };
      const { root, frozen, cutFiles } =
        result.status === 'answered' || order.capture ? await handOver(order, call) : {};
      workspaces.release(leaseOf(order));
      if (cutFiles && result.status === 'answered') return SPOILED;
      return result.status === 'answered' ? { frozen, structured: fromRoot(root, result.structured) } : { frozen };
    });

  async function findAgent(order: PlacedOrder): Promise<RunningAgent<AgentReturn> | undefined> {
    const running = await agents.adopt({ folder: join(state, order.key), role: order.role, program: order.program });
    return running && watch(order, running);
  }

  return {
    findAgent,
    needsProbe: (backend) => routes !== undefined && !routes.of(backend),
    async runAgent(order, signal) {
      const { key, prompt, layout, exhibits, capture, warning, ...call } = order;
      const workspace = await seat(order, signal);
      const { cwd, provided } = siteOf(workspace);
      const [folder, promptPath] = [join(state, key), join(state, key, 'prompt.md')];
      const warnings = warning ? [dirname(join(state, warning))] : [];
      // Nothing in .git is part of a candidate, or is left for the next occupant.
      const unitPaths = warning && {
        CAMPAIGN_CANDIDATE_PATH: cwd,
        CAMPAIGN_WARNING_PATH: join(state, warning),
        CAMPAIGN_JUNIT_PATH: join(cwd, '.git/junit.xml'),
      };
      signal.throwIfAborted();
      warnings.forEach(diskFiles.makeFolder);
      diskFiles.remove(handoverPath(order));
      diskFiles.write(promptPath, prompt);
      const readable = [...workspace.readable, ...warnings];
      const bounds = confine(call.probe ? 'probe' : call.role, [workspace.path], readable, provided);
      const confinement = bounds && { ...bounds, backend: routes?.of(call)?.backend };
      const env = { ...call.env, ...unitPaths };
      return watch(order, await agents.start({ ...call, folder, promptPath, cwd, confinement, env }));
    },
    async endAgent(order) {
      await agents.end(join(state, order.key));
      return findAgent(order);
    },
    spentBy: async ({ key, role, program }) => agents.spentBy?.({ folder: join(state, key), role, program }),
    async salvage(order) {
      const { frozen } = await handOver(order);
      workspaces.release(leaseOf(order));
      return frozen;
    },
    warn: async (warning, text) => (text === null ? evidence.remove(warning) : evidence.update(warning, text)),
  };
}

/** A model's tools show it absolute paths, and it cites them as it saw them. */
const fromRoot = (root: string | undefined, answer: unknown): unknown =>
  root && answer
    ? JSON.parse(JSON.stringify(answer), (_, value) =>
        typeof value === 'string' ? value.replaceAll(`${root}/`, '') : value,
      )
    : answer;
