/** Stop can be pressed while a run or a slow check is under way. */
import { byId } from './elements.js';

const stoppable = new Set<object>();

export function offerStop(owner: object, isOffered: boolean): void {
  if (isOffered) stoppable.add(owner);
  else stoppable.delete(owner);
  byId<HTMLButtonElement>('stop').disabled = stoppable.size === 0;
}
