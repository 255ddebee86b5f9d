export default async function buildTheCommand() {
  await import('../../build.mjs');
}
