const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/g;
const PROGRAM_FILE = /(?:\b(?:node|tsx|ts-node|sh|bash|python3?)\s+(?:-\S+\s+)*|(?:^|[;&|]\s*)(?=\.\/))([\w./-]+)/g;

/** The files that these commands run through a package's scripts, such as the runner behind `npm test`. */
export const programsBehindScripts = (commands: string[], scripts: Record<string, unknown>): string[] =>
  scriptsCalledBy(commands, scripts).flatMap((text) =>
    [...text.matchAll(PROGRAM_FILE)].map(([, path]) => path as string),
  );

/** The text of each script that these commands run, directly or not. */
export function scriptsCalledBy(commands: string[], scripts: Record<string, unknown>): string[] {
  const texts = new Set(commands);
  // A set also visits what is added while it is being read.
  for (const text of texts) {
    for (const [, name] of text.matchAll(SCRIPT_CALL)) {
      const script = name === 't' ? 'test' : name;
      for (const called of [scripts[`pre${script}`], scripts[`${script}`], scripts[`post${script}`]])
        if (typeof called === 'string') texts.add(called);
    }
  }
  return [...texts].filter((text) => !commands.includes(text));
}

export function scriptsIn(manifest: Uint8Array | undefined): Record<string, unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(manifest)).scripts ?? {};
  } catch {
    // With no readable manifest, no script can run.
    return {};
  }
}
