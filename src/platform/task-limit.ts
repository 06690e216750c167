/** Linux counts threads as well as processes against `ulimit -u` and a control group's `pids.max`. Other systems do not. */
import {spawnSync} from 'node:child_process';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {codeOf} from '../base/failure.js';

/** With more tasks left than this, no process is started to test the limit. */
const NEAR = 32;
/** Bash tries a failed fork again for many seconds, after saying so. */
const PROBE_MS = 500;

function read(...path: string[]): string {
  try {
    return readFileSync(join(...path), 'utf8');
  } catch {
    return '';
  }
}

/** Returns a lower bound on the tasks left. The user's own are costly to count, so the whole system's stand in. */
export function tasksLeft(root = '/'): number {
  const limit = /^Max processes +(\d+)/m.exec(read(root, 'proc/self/limits'))?.[1];
  const left = [Number(limit) - Number(/\/(\d+)/.exec(read(root, 'proc/loadavg'))?.[1])];
  const groups = /^0::(.*)/m.exec(read(root, 'proc/self/cgroup'))?.[1]?.split('/') ?? [];
  for (; groups.length > 0; groups.pop()) {
    const count = (name: string): number => parseInt(read(root, 'sys/fs/cgroup', ...groups, name), 10);
    left.push(count('pids.max') - count('pids.current'));
  }
  return Math.min(...left.filter(count => !Number.isNaN(count)));
}

/** Whether two more processes or threads can exist at once. Near a limit, a shell that forks once is the test. */
export function hasRoomForTwoTasks(): boolean {
  if (tasksLeft() > NEAR) return true;
  const {error, stderr} = spawnSync('/bin/sh', ['-c', ': & wait'], {
    env: {},
    timeout: PROBE_MS,
    encoding: 'utf8',
  });
  return codeOf(error) !== 'EAGAIN' && !stderr;
}
