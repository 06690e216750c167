import {type ChildProcess, type IOType, spawn} from 'node:child_process';
import {closeSync, openSync} from 'node:fs';
import {platform} from './current.js';

export interface Spawning {
  env: NodeJS.ProcessEnv;
  cwd?: string;
  stdio: readonly [IOType, IOType, IOType];
}

/**
 * Starts a program in a session of its own. It gets none of this process's ptys, since a child that held one open
 * would keep that pane's programs from being hung up on.
 */
export function spawnApart(
  file: string,
  args: readonly string[],
  {env, cwd = '/', stdio: standard}: Spawning,
): ChildProcess {
  const masters = new Set(platform.ptyMasters());
  const nothing = openSync('/dev/null', 'r');
  const stdio = Array.from(
    {length: Math.max(2, ...masters) + 1},
    (_, fd) => standard[fd] ?? (masters.has(fd) ? nothing : 'ignore'),
  );
  try {
    return spawn(file, args, {cwd, env, stdio, detached: true});
  } finally {
    closeSync(nothing);
  }
}
