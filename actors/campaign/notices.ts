import type { LongJob, LongJobEvent } from '../../machines/commander/long-jobs.ts';
import { siteOf } from '../../machines/round/sites.ts';
import type { Effects } from '../host/effects.ts';
import { sha256, shortHash } from '../records/hash.ts';

const QUIET_MS = 5000;
const FIRST_REMINDER_MS = 60_000;
const SLOWEST_REMINDER_MS = 5 * 60_000;

export type Task = Pick<LongJob, 'kind'> & Partial<Pick<LongJob, 'subject' | 'step'>> & { key: string };

/** Gives what the work gives, and says that it is running if it takes long. */
export type Notice = <Value>(task: Task, work: Promise<Value>) => Promise<Value>;

interface Watch {
  job: LongJob;
  workers: number;
  isTold: boolean;
  cancel?(): void;
}

export function createNotices({ clock, announce }: Pick<Effects<LongJobEvent>, 'clock' | 'announce'>): Notice {
  const watches = new Map<string, Watch>();
  const isSettingUp = (): boolean => [...watches.values()].some(({ job }) => job.kind === 'setup');

  function tellAt(time: number, watch: Watch): void {
    const tell = (): void => {
      const now = clock.now();
      // Workspaces wait for `setup`, which has its own notice.
      if (watch.job.kind === 'workspace' && isSettingUp()) {
        tellAt(now + QUIET_MS, watch);
        return;
      }
      watch.isTold = true;
      announce({ type: 'job.running', ...watch.job });
      const ran = now - watch.job.since;
      tellAt(now + (ran < FIRST_REMINDER_MS ? FIRST_REMINDER_MS - ran : Math.min(ran, SLOWEST_REMINDER_MS)), watch);
    };
    watch.cancel = clock.at(time, tell, true);
  }

  function join({ key, kind, subject = '', step }: Task): Watch {
    const site = siteOf(key);
    const id = shortHash(sha256(JSON.stringify([site.folder, kind, subject, step])));
    const job = { job: id, kind, subject, step: step ?? site.step, place: site.place, since: clock.now() };
    const watch = watches.get(id) ?? { job, workers: 0, isTold: false };
    watches.set(id, watch);
    if (++watch.workers === 1) tellAt(job.since + QUIET_MS, watch);
    return watch;
  }

  function leave(watch: Watch): void {
    if (--watch.workers > 0) return;
    watch.cancel?.();
    watches.delete(watch.job.job);
    if (watch.isTold) announce({ type: 'job.ended', job: watch.job.job });
  }

  return (task, work) => {
    const watch = join(task);
    return work.finally(() => leave(watch));
  };
}
