/** A worker's whole life. */
import {
  CLOSED,
  CONTEXT,
  DONE,
  HAS_TRAPPED,
  IS_WAKING,
  PAGES,
  SLEEPERS,
  STACK_BYTES,
  STACKS,
  TICKETS,
  WORK,
  type WorkerSetUp,
} from './control.ts';
import { instantiate } from '../exports.ts';

/** The next operator of a plan follows within microseconds, and waking takes longer than that. */
function takeTicket({ control, spins }: WorkerSetUp): number {
  // A worker that did a whole job while the caller was still waking it has taken the caller's core.
  for (let looks = control[IS_WAKING] ? spins : 0; ; looks++) {
    const ticket = Atomics.load(control, TICKETS);
    if (ticket === CLOSED) return ticket;
    if (ticket > 0) {
      if (Atomics.compareExchange(control, TICKETS, ticket, ticket - 1) === ticket) return ticket;
    } else if (looks >= spins) {
      Atomics.add(control, SLEEPERS, 1);
      Atomics.wait(control, TICKETS, 0);
      Atomics.sub(control, SLEEPERS, 1);
      looks = 0;
    }
  }
}

export async function serve(setUp: WorkerSetUp, answer: (problem: string) => void): Promise<void> {
  const { module, memory, control } = setUp;
  const exports = await instantiate(module, memory, () => undefined).catch(String);
  if (typeof exports === 'string') {
    answer(exports);
    return;
  }
  answer('');
  for (let pages = 0, thread; (thread = takeTicket(setUp)) !== CLOSED;) {
    try {
      // An engine may tell a thread of another's growth only when it next asks for memory itself.
      if (pages !== control[PAGES]) pages = memory.grow(0);
      exports._emscripten_stack_restore(control[STACKS] + thread * STACK_BYTES);
      exports.work(control[WORK], control[CONTEXT], thread);
    } catch {
      Atomics.store(control, HAS_TRAPPED, 1);
    }
    Atomics.add(control, DONE, 1);
    Atomics.notify(control, DONE);
  }
}
