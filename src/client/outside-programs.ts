/** The user's editor, and the system's program for a link or a file. */
import {spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {Failure, messageOf} from '../base/failure.js';
import {within} from '../base/within.js';
import {platform} from '../platform/current.js';
import {readText} from '../settings/json-file.js';

/** An opener that runs longer than this is taken to have become the program that it opened. */
const OPENING_MS = 1000;

/** The editor needs the terminal. Its file is deleted afterwards, unless it holds work that could not be read. */
export function editText(text: string): string {
  const editor = process.env['VISUAL'] || process.env['EDITOR'] || 'vi';
  const folder = mkdtempSync(join(tmpdir(), 'reprise-edit-'));
  const path = join(folder, 'node.md');
  writeFileSync(path, text && `${text}\n`);
  const {status} = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', path], {stdio: 'inherit'});
  let edited: string | undefined;
  try {
    edited = status === 0 ? readText(path) : undefined;
  } catch (error) {
    throw new Failure(`${messageOf(error)}; the file is kept`);
  }
  rmSync(folder, {recursive: true, force: true});
  if (edited === undefined) throw new Failure(`${editor} failed, so nothing was changed`);
  return edited;
}

/** `target` is a link or an absolute path, so it cannot be taken for an option. */
export async function visit(target: string): Promise<true> {
  const {opener} = platform;
  const child = spawn(opener, [target], {stdio: 'ignore', detached: true});
  child.unref();
  const [status] = ((await within(OPENING_MS, once(child, 'exit')).catch(() => [1])) ?? [0]) as [
    number | null,
  ];
  if (status !== 0) throw new Failure(`${opener} could not open ${target}`);
  return true;
}
