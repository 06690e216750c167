/** A folder's name as the user typed it, through symbolic links. It is for `$PWD`, and never tells two folders apart. */
import {realpathSync} from 'node:fs';
import {dirname, isAbsolute, relative, resolve} from 'node:path';

function resolved(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined; // It is gone, or closed to the user.
  }
}

/** Whether a path, such as `$PWD`, is absolute and leads to the folder. */
export function namesFolder(path: string | undefined, folder: string): path is string {
  const real = path !== undefined && isAbsolute(path) ? resolved(resolve(path)) : undefined;
  return real !== undefined && real === resolved(folder);
}

/** Spells `folder` with the links in `typed`, which may name that folder, or one above, below or beside it. */
export function spelledLike(folder: string, typed: string | undefined): string {
  const real = resolved(folder);
  if (real === undefined || typed === undefined || !isAbsolute(typed)) return folder;
  for (let at = resolve(typed); at !== dirname(at); at = dirname(at)) {
    const above = resolved(at);
    if (above === undefined || (real !== above && !real.startsWith(`${above}/`))) continue;
    // The part that the two share has no link in it, so it says nothing of how to spell the rest.
    return at === above && real !== above ? folder : resolve(at, relative(above, real));
  }
  return folder;
}
