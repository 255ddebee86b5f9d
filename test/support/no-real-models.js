// A test that forgets its stand-in must fail, and never reach a program or a key that this machine has.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|OPENAI|CLAUDE|CODEX)/.test(name)) delete process.env[name];
}
for (const name of ['CLAUDEX', 'CLAUDE', 'CODEX']) process.env[name] = '/no/stand-in/was/given';
