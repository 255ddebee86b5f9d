/** The option that adds to each key under a plan's `sandbox`. */
export const OPTION_NAMES = {
  env: '--pass-env',
  network: '--reach',
  readable: '--sandbox-readable',
  writable: '--sandbox-writable',
};

export type SandboxKey = keyof typeof OPTION_NAMES;
