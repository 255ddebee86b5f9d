import { basename, join } from 'node:path';
import { withReturn } from '../agents/returns.ts';
import type { Agents } from '../ports/agents.ts';
import type { Files } from '../ports/files.ts';
import type { AgentWorker } from '../ports/worker.ts';
import { createEvidence } from '../records/evidence.ts';
import { promptKey } from '../round/round-files.ts';
import { candidateName, type FileRound } from './file-contest.ts';

/** Runs units in the caller's own folder, with their files where the reference runners promise them. */
export function createFolderWorker(
  { agents, files }: { agents: Agents; files: Files },
  { folder, cwd, extension }: Pick<FileRound, 'folder' | 'cwd' | 'extension'>,
): AgentWorker {
  const warningPath = (warning = ''): string => join(folder, basename(warning));
  const findAgent: AgentWorker['findAgent'] = async ({ key, role }) => {
    const running = await agents.adopt({ folder: join(folder, key), role });
    return running && withReturn(files, running);
  };
  return {
    findAgent,
    async runAgent({ key, role, model, effort, timeoutMs, env, warning }, signal) {
      const candidatePath = join(folder, candidateName(env.CAMPAIGN_UNIT ?? '', extension));
      const paths = { CAMPAIGN_CANDIDATE_PATH: candidatePath, CAMPAIGN_WARNING_PATH: warningPath(warning) };
      const call = { role, model, effort, timeoutMs, cwd, outputFolder: folder, promptPath: promptKey(folder) };
      signal.throwIfAborted();
      files.remove(candidatePath);
      return withReturn(files, await agents.start({ ...call, folder: join(folder, key), env: { ...env, ...paths } }));
    },
    async endAgent(order) {
      await agents.end(join(folder, order.key));
      return findAgent(order);
    },
    async warn(warning, text) {
      if (text !== null) createEvidence(files, folder).update(basename(warning), text);
    },
  };
}
