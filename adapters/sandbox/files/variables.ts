import type { Subject } from '../parts/provision.ts';

const SERVICES_OUTSIDE = /^(SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|DISPLAY|WAYLAND_DISPLAY|TMUX|WSL_INTEROP)$/;

/** What a job keeps of its environment, for its toolchains and by `sandbox.env`. */
export const allowedVariables = ({ command }: Subject): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(command.env).filter(([name]) => !SERVICES_OUTSIDE.test(name)));
