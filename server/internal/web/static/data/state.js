import { useLayoutEffect, useState } from "preact/hooks";

// createState makes a value that lives outside any component. A component that calls use follows it.
export function createState(value) {
  const listeners = new Set();

  function set(next) {
    value = next;
    for (const listener of listeners) listener(value);
  }

  function use() {
    const [, show] = useState(value);
    useLayoutEffect(() => {
      listeners.add(show);
      show(value);
      return () => listeners.delete(show);
    }, []);
    return value;
  }

  return { get: () => value, set, use };
}
