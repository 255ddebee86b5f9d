/** Leads to the file in which a sandbox says that it has started. The job's own program never has it. */
export const STARTED_FD = 4;
