import {readFileSync, readlinkSync} from 'node:fs';
import which from 'which';
import {hasSshd} from './host.js';
import {SYSTEM_PATH} from './sandbox.js';
import test from './serial.js';

/** `test`, for one that drives programs which a machine may lack. It is skipped there; .ci/run installs them all. */
export const needing = (...programs) =>
  programs.every(name => which.sync(name, {path: SYSTEM_PATH, nothrow: true})) ? test : test.skip;

/** Likewise, for one that needs a host. */
export const withSshd = hasSshd ? test : test.skip;

/** Linux gives the machine's own pid namespace this fixed number. */
const INITIAL_PIDS = 'pid:[4026531836]';

/**
 * A container has a pid namespace too, and the user's editor may be in it. One that was made for a single command
 * has `sh -c` as its process 1, in a session that began outside, whose number therefore reads as 0.
 */
function hasOwnPids() {
  try {
    const [, , , session] = readFileSync('/proc/1/stat', 'utf8').split(') ').at(-1).split(' ');
    const [, option] = readFileSync('/proc/1/cmdline', 'utf8').split('\0');
    return readlinkSync('/proc/self/ns/pid') !== INITIAL_PIDS && session === '0' && option === '-c';
  } catch {
    return false; // There is no /proc, or it hides process 1.
  }
}

/** Whether every process that has a pid here belongs to this run of the tests. A test that may signal a wrong one skips otherwise. */
export const inOwnPids = hasOwnPids();
