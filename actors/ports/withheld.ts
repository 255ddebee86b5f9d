/** Starts a trial's `withheld` when the sandbox is the cause for certain, so that no candidate could turn it green. */
export const CANNOT_START = 'A program that it names cannot start in the sandbox:';
