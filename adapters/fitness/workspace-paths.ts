const WORKSPACE_PATH = /(?<![^\s(["'=:])(?:file:\/\/)?[^\s(["'=:]*\/workspaces\/slots\/\w+\/work(?:\/|\b)/g;

/** Leaves out the folder that a command ran in. It is long, differs from run to run, and a reader has its files elsewhere. */
export const withoutWorkspacePaths = (text: string): string => text.replace(WORKSPACE_PATH, '');
