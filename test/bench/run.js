// Runs every benchmark, or those named: npm run bench -- round live
const ALL = 'round live sandbox workspaces overlays commands ledger ranking saturation gates scale'.split(' ');
const named = process.argv.slice(2);

for (const name of named.length > 0 ? named : ALL) {
  if (!ALL.includes(name)) throw new Error(`There is no benchmark "${name}". Choose from ${ALL.join(', ')}.`);
  console.log(`\n${name}`);
  await (await import(`./${name}.js`)).default();
}
