import { commandFromTop } from '../../machines/commander/folder.ts';
import type { LongJob } from '../../machines/commander/long-jobs.ts';
import type { Project } from '../../machines/commander/plan.ts';
import type { RunningAgent } from '../ports/agents.ts';
import type { AgentReturn, Chore, PlacedOrder, WatchChore, Worker } from '../ports/worker.ts';
import type { Notice } from './notices.ts';

/** The same worker, with notices of its judges and probes. Units need none, since their round shows them. */
export function noticingAgents(worker: Worker, notice: Notice): Worker {
  function watch(order: PlacedOrder, running: RunningAgent<AgentReturn>): RunningAgent<AgentReturn> {
    const { key, role, probe, model, env } = order;
    if (role === 'unit' && !probe) return running;
    const task = { key, kind: probe ? 'probe' : 'judge', subject: model, step: env.CAMPAIGN_QUESTION } as const;
    return { ...running, wait: (signal) => notice(task, running.wait(signal)) };
  }
  return {
    ...worker,
    runAgent: async (order, signal) => watch(order, await worker.runAgent(order, signal)),
    async findAgent(order) {
      const running = await worker.findAgent(order);
      return running && watch(order, running);
    },
  };
}

/** Notices of what only the worker sees. Commands are named as the user wrote them. */
export function noticingChores(settings: { project: Project }, notice: Notice): WatchChore {
  function describe(chore: Chore): Pick<LongJob, 'kind' | 'subject'> {
    const { project } = settings;
    if (chore === 'workspace') return { kind: chore, subject: '' };
    if (chore === 'setup') return { kind: chore, subject: project.setup ?? '' };
    if (chore.isReproducer) return { kind: 'script', subject: '' };
    const gate = [project.gate, project.suite, project.finalGate].find(
      (each) => each && commandFromTop(project, each) === chore.command,
    );
    return gate ? { kind: 'gate', subject: gate } : { kind: 'fitness', subject: chore.command };
  }
  return (key, chore, work) => notice({ key, ...describe(chore) }, work);
}
