import {createRequire} from 'node:module';
import {join} from 'node:path';
import {quote} from 'shlex';
import {Failure} from '../base/failure.js';
import {platform} from './current.js';

/**
 * Throws if node-pty, in this folder, would take a prebuilt addon that does not fit. It chooses by system and
 * processor alone, and on musl its choice loads, and then crashes the process at the first pane.
 */
export function checkPtyAddon(folder: string): void {
  if (platform.fitsPrebuiltAddons()) return;
  try {
    createRequire(import.meta.url)(join(folder, 'build/Release/pty.node'));
  } catch {
    throw new Failure(
      `node-pty comes built for glibc, which this system does not use; install python3, make and g++, then run: npx node-gyp rebuild -C ${quote(folder)}`,
    );
  }
}
