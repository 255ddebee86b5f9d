/** Leads to the file in which a sandbox says that it has started. The job's own program never has it. */
export const STARTED_FD = 4;
/** bubblewrap holds this open for as long as anything runs in the sandbox. */
export const RUNNING_FD = 5;
