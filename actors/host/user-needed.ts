/** Thrown by work that only the user can unblock. The run pauses with this message, and the work is left for `resume`. */
export class UserNeeded extends Error {
  override readonly name = 'UserNeeded';
}
