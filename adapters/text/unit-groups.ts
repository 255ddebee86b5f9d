/** The units of which the same is said, under those words. */
export function groupUnits<Unit extends { unit: string }>(
  units: Unit[],
  say: (unit: Unit) => string | undefined,
): [words: string, units: string[]][] {
  const groups = new Map<string, string[]>();
  for (const unit of units) {
    const words = say(unit);
    if (words) groups.set(words, [...(groups.get(words) ?? []), unit.unit]);
  }
  return [...groups];
}
