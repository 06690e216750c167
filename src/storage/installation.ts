/**
 * An upgrade replaces or removes the package under the processes that run from it. They hold all of their scripts in
 * memory. What cannot be held there is reached through this module, which says what to do when it is gone.
 */
import {existsSync} from 'node:fs';
import {createRequire} from 'node:module';
import {Failure, messageOf} from '../base/failure.js';
import {packaged} from './paths.js';

class MissingPart extends Failure {
  constructor(problem: string) {
    super(
      `${problem}; if Reprise was upgraded or moved, run "reprise restart", and otherwise install it again`,
    );
  }
}

/** A `catch` that skips unreadable data calls this, so that it does not hide a broken installation. */
export function rethrowMissingPart(error: unknown): void {
  if (error instanceof MissingPart) throw error;
}

/** The path of a packaged file that another program is to read, or that is read long after the start. */
export function installedFile(name: string): string {
  const path = packaged(name);
  if (!existsSync(path)) throw new MissingPart(`${path} is missing`);
  return path;
}

/** Loads a package that has native code, and so cannot be bundled. */
export function loadNative(name: string): unknown {
  try {
    return createRequire(import.meta.url)(name);
  } catch (error) {
    throw new MissingPart(`${name} cannot be loaded (${messageOf(error).replace(/\n.*/s, '')})`);
  }
}
