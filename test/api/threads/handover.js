// Steps in where the calling thread offers a job to its workers, its only Atomics.store above zero.
// These run in any engine, and use nothing outside themselves, so apps can embed their text.

/** Runs `action`, and has `offer(publish, control)` make each offer that it leads to. */
export function withHandover(offer, action) {
  const { store } = Atomics;
  Atomics.store = (control, at, tickets) => {
    // Left alone, a quick caller often does a whole job before any worker has woken.
    function publish() {
      store(control, at, tickets);
      Atomics.notify(control, at);
      while (Atomics.load(control, at) > 0);
    }
    return tickets > 0 ? offer(publish, control) : store(control, at, tickets);
  };
  try {
    return action();
  } finally {
    Atomics.store = store;
  }
}

/** Makes the workers join every job of `action`, and throws if it offered them under `least`. */
export function withWorkers(action, least = 1) {
  let offers = 0;
  const result = withHandover((publish) => publish(offers++), action);
  if (offers < least) throw new Error(`only ${offers} jobs were offered to the workers`);
  return result;
}
