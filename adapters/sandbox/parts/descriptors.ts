/** bubblewrap holds this open for as long as anything runs in the sandbox. */
export const RUNNING_FD = 5;
