// The living processes. They are read from /proc where there is one, since tests look thousands of times in a run,
// and each `ps` costs a fork of the test's whole process.
import {execFileSync} from 'node:child_process';
import {existsSync, readdirSync, readFileSync} from 'node:fs';

const HAS_PROC = existsSync('/proc/self/stat');

/** Empty for a process that has ended. */
function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(error.code)) return '';
    throw error;
  }
}

function rowInProc(pid) {
  const [, state, parent] = /^.*\) (\S) (\d+) /s.exec(readProc(pid, 'stat')) ?? [];
  if (state === undefined || state === 'Z' || state === 'X') return undefined;
  return {
    pid,
    parent: Number(parent),
    get args() {
      return readProc(pid, 'cmdline').replaceAll('\0', ' ');
    },
  };
}

function rowsOfPs() {
  const options = {encoding: 'utf8', maxBuffer: Infinity};
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], options);
  return [...rows.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* *(.*)/gm)].map(([, pid, parent, args]) => ({
    pid: Number(pid),
    parent: Number(parent),
    args,
  }));
}

/** Each as `{pid, parent, args}`. */
export function processTable() {
  if (!HAS_PROC) return rowsOfPs();
  return readdirSync('/proc').flatMap(name => (/^\d+$/.test(name) && rowInProc(Number(name))) || []);
}

export const isAlive = pid =>
  HAS_PROC ? rowInProc(pid) !== undefined : rowsOfPs().some(row => row.pid === pid);
