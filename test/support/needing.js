import which from 'which';
import {SYSTEM_PATH} from './sandbox.js';
import test from './serial.js';

/** `test`, for one that drives programs which a machine may lack. It is skipped there; .ci/run installs them all. */
export const needing = (...programs) =>
  programs.every(name => which.sync(name, {path: SYSTEM_PATH, nothrow: true})) ? test : test.skip;
