/**
 * One server per data folder, without flock, which Node lacks. A server takes the lock by creating
 * the next numbered file in `lock/`, which only one process can do, and may try only when the
 * holder of the highest number is gone. Nobody removes the highest file, so two processes that
 * both find a dead holder cannot both replace it. Whether a socket answers plays no part: a busy
 * or stopped server still holds the lock.
 */
import {spawnSync} from 'node:child_process';
import {linkSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {codeOf} from '../model/failure.js';
import {FILE_MODE, makePrivateFolder} from './paths.js';

/** Tells a live process from a later one with the same pid. Undefined if it has ended. */
function processIdentity(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const {stdout} = spawnSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], {
      encoding: 'utf8',
      env: {TZ: 'UTC'},
    });
    return /^\s*[^Z\s]\S*\s+(.+)/.exec(stdout)?.[1];
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? undefined : `${boot} ${fields[19] ?? ''}`;
  } catch {
    return undefined;
  }
}

function generations(folder: string): number[] {
  return readdirSync(folder).map(Number).filter(Number.isInteger);
}

function highest(folder: string): number {
  return Math.max(0, ...generations(folder));
}

function holderOf(path: string): number | undefined {
  const [pid, identity] = readFileSync(path, 'utf8').split('\n');
  return identity && processIdentity(Number(pid)) === identity ? Number(pid) : undefined;
}

/** The pid of the live server for a data folder. */
export function lockHolder(dataDir: string): number | undefined {
  const folder = join(dataDir, 'lock');
  try {
    return holderOf(join(folder, String(highest(folder))));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Returns the function that releases the lock, or undefined if another server has it. */
export function takeLock(dataDir: string): (() => void) | undefined {
  const folder = join(dataDir, 'lock');
  makePrivateFolder(folder);
  const generation = highest(folder) + 1;
  if (lockHolder(dataDir) !== undefined) return undefined;
  const path = join(folder, String(generation));
  const draft = join(folder, `draft-${process.pid}`);
  try {
    writeFileSync(draft, `${process.pid}\n${processIdentity(process.pid) ?? ''}`, {mode: FILE_MODE});
    linkSync(draft, path);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return undefined;
    throw error;
  } finally {
    rmSync(draft, {force: true});
  }
  if (highest(folder) !== generation) return undefined;
  for (const old of generations(folder))
    if (old < generation) rmSync(join(folder, String(old)), {force: true});
  return () => truncateSync(path);
}
