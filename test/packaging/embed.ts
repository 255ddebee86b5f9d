import { type CampaignResult, createScriptedAgents, startCampaign } from 'coding-campaign';

const lineages = [{ id: 'plain', brief: 'Keep it short.' }];
const phase = { id: 'hello', objective: 'Say hello.', owns: ['hi.txt'], fitness: 'grep hello hi.txt', lineages };
const agents = createScriptedAgents(({ round }) => (round === 'generate' ? { files: { 'hi.txt': 'hello\n' } } : {}));

const campaign = startCampaign({
  plan: { name: 'greeting', mission: 'Be polite.', gate: 'test -s hi.txt', phases: [phase] },
  repo: 'repo',
  state: 'state',
  allow: ['commit', 'tag'],
  sandbox: false,
  ports: { agents },
});

for await (const event of campaign.events) {
  if (event.type === 'checkpoint.created') console.log(event.tag);
}
const result: CampaignResult = await campaign.result;
console.log(result.status);
