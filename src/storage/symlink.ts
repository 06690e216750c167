import {renameSync, rmSync, symlinkSync} from 'node:fs';

/** Makes a link, or points it elsewhere. A program that follows it meanwhile never finds it missing. */
export function replaceSymlink(target: string, link: string): void {
  rmSync(`${link}.new`, {force: true});
  symlinkSync(target, `${link}.new`);
  renameSync(`${link}.new`, link);
}
