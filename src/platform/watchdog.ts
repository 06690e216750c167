/**
 * Ends this process's children if it dies without doing so, as under kill -9. Node cannot ask the system for that,
 * so a small shell holds a pipe from this process. Each line that it reads lists the process groups that are at work,
 * and when the pipe closes it ends those of the last line, and the groups that they have started.
 */
import type {Socket} from 'node:net';
import {spawnApart} from './spawn-apart.js';

/** This awk script does what `groupsUnder` does in child.ts, from the columns of ps. It prints only the groups it adds. */
const GROUPS_UNDER = `
{ parent[$1] = $2; group[$1] = $3 }
END {
  count = split(given, queue, " ")
  for (at = 1; at <= count; at++) found[queue[at]] = 1
  for (at = 1; at <= count; at++)
    for (pid in parent)
      if (group[parent[pid]] == queue[at] && !(group[pid] in found)) {
        found[queue[++count] = group[pid]] = 1
        print group[pid]
      }
}`;

/** A group is dropped as soon as it is seen to have ended, since its number may then pass to another. */
const SCRIPT = `
groups=
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
groups="$groups $(ps -A -o pid= -o ppid= -o pgid= | awk -v given="$groups" '${GROUPS_UNDER}')"
for signal in HUP 0 0 0 0 0 0 0 0 0 TERM 0 0 0 0 0 0 0 0 0 KILL; do
  left=
  for group in $groups; do kill -s "$signal" -- "-$group" && left="$left $group"; done
  groups=$left
  [ -n "$groups" ] || exit 0
  sleep 0.1
done`;

let pipe: Socket | undefined;

/** Does nothing while a watchdog is running. */
export function startWatchdog(): void {
  if (pipe) return;
  const shell = spawnApart('/bin/sh', ['-c', SCRIPT, 'reprise-watchdog'], {
    env: {PATH: `/usr/bin:/bin:${process.env['PATH'] ?? ''}`},
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // If the watchdog dies, the next child starts another.
  const forget = (): void => void (pipe = undefined);
  shell.on('error', () => undefined).unref();
  if (shell.pid === undefined) return;
  shell.on('exit', forget);
  pipe = (shell.stdin as Socket).on('error', () => undefined).unref();
}

export function watchGroups(leaders: readonly number[]): void {
  pipe?.write(`${leaders.join(' ')}\n`);
}
