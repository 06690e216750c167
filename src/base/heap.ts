/**
 * Keeps a long-lived process small. Left alone, V8 grows its space for new objects to 32 MB in a flood,
 * and holds that and the flood's garbage for minutes.
 */
import {PerformanceObserver} from 'node:perf_hooks';
import {getHeapStatistics, setFlagsFromString} from 'node:v8';
import {runInNewContext} from 'node:vm';

/** A full collection stops everything for tens of milliseconds, so it waits for a lull, and for enough to gain. */
const LULL_MS = 1500;
const WORTH_BYTES = 2 * 1024 * 1024;

function heldBytes(): number {
  const {total_physical_size: heap, external_memory: buffers} = getHeapStatistics();
  return heap + buffers;
}

/** The flag is put back, since V8 refuses all bytecode while one is not at its default. */
function collector(): () => void {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  setFlagsFromString('--no-expose-gc');
  return collect;
}

/** The server needs no call of this, since it is started with a limit. The flag stays set, so no bytecode loads after it. */
export function stopYoungSpaceGrowing(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}

export function collectInLulls(): void {
  let collect: (() => void) | undefined;
  let held = heldBytes();
  const lull = setTimeout(() => {
    if (heldBytes() < held + WORTH_BYTES) return;
    (collect ??= collector())();
    held = heldBytes();
  }, LULL_MS).unref();
  // Minor collections come with work, and cost nothing to hear of.
  new PerformanceObserver(() => lull.refresh()).observe({type: 'gc'});
}
