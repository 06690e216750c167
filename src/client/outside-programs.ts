/** The user's editor, and the system's program for a link or a file. */
import {spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {basename, join} from 'node:path';
import {Failure, messageOf} from '../base/failure.js';
import {within} from '../base/within.js';
import {platform} from '../platform/current.js';
import {readText} from '../settings/json-file.js';

/** An opener that runs longer than this is taken to have become the program that it opened. */
const OPENING_MS = 1000;

/** Most editors take a line as vi does. These take it after the file's name, some with an option before that. */
const LINE_AFTER_NAME: readonly [program: RegExp, options: string[]][] = [
  [/^(code|code-insiders|codium|cursor|windsurf)$/, ['--goto']],
  [/^(subl|zed|zeditor|hx|helix)$/, []],
];
const LINE_BY_OPTION = /^(idea|pycharm|webstorm|goland|clion|phpstorm|rubymine|rider|kate|mate)(\.sh)?$/;

const userEditor = (): string => process.env['VISUAL'] || process.env['EDITOR'] || 'vi';

/** The variable is shell text, as git reads it. Returns whether the editor succeeded. */
const runEditor = (editor: string, args: readonly string[]): boolean =>
  spawnSync('/bin/sh', ['-c', `${editor} "$@"`, 'sh', ...args], {stdio: 'inherit'}).status === 0;

/** `path` is absolute, so it cannot be taken for an option. */
export function argumentsFor(editor: string, {path, line}: {path: string; line: number}): string[] {
  const names = editor.split(/[\s"']+/).map(word => basename(word));
  const [, options] = LINE_AFTER_NAME.find(([program]) => names.some(name => program.test(name))) ?? [];
  if (options) return [...options, `${path}:${line}`];
  return names.some(name => LINE_BY_OPTION.test(name)) ? ['--line', String(line), path] : [`+${line}`, path];
}

/** The editor needs the terminal. */
export function editFile(place: {path: string; line: number}): true {
  const editor = userEditor();
  if (!runEditor(editor, argumentsFor(editor, place)))
    throw new Failure(`${editor} failed; VISUAL or EDITOR names the editor`);
  return true;
}

/** The editor needs the terminal. Its file is deleted afterwards, unless it holds work that could not be read. */
export function editText(text: string): string {
  const editor = userEditor();
  const folder = mkdtempSync(join(tmpdir(), 'reprise-edit-'));
  const path = join(folder, 'node.md');
  writeFileSync(path, text && `${text}\n`);
  const hasSucceeded = runEditor(editor, [path]);
  let edited: string | undefined;
  try {
    edited = hasSucceeded ? readText(path) : undefined;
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
