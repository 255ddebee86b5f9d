/**
 * What really happened, as the world saw it: each unit `called`, tree `made` or `cut`, review given (`reviewed`), defect
 * `reported`, falsehood `claimed`, command that `ran` and tree `committed`. Times start at 0.
 */
export function createHistory(clock) {
  const began = clock.now();
  const now = () => clock.now() - began;
  const facts = [];
  const faults = {};
  function fault(name) {
    if (name) faults[name] = (faults[name] ?? 0) + 1;
  }
  return {
    facts,
    faults,
    fault,
    now,
    add({ fault: name, ...fact }) {
      facts.push({ ...fact, at: now() });
      fault(name);
    },
  };
}
