// Runs a campaign with no grant, sees its winner wait, and resumes it with the grants.
import { startCampaign } from 'coding-campaign';
import { scratchProject } from './scratch-project.mjs';

const project = scratchProject();

const waiting = await startCampaign(project).result;
console.log(waiting.status, '-', waiting.message);

const campaign = startCampaign({ ...project, allow: ['commit', 'tag'], signal: AbortSignal.timeout(120_000) });
for await (const event of campaign.events) {
  if (event.type === 'checkpoint.created') console.log(event.tag, event.commit);
}
console.log((await campaign.result).status);
