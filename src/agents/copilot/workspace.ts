/**
 * What lies beside a transcript in its conversation's folder: long pastes, the plan, the to-do list, and a checkpoint
 * for each compaction. Copilot tells the model what is there. Older releases kept a bare file, with no folder.
 */
import {constants, existsSync} from 'node:fs';
import {cp, readdir} from 'node:fs/promises';
import {basename, dirname, join, relative} from 'node:path';
import {readText} from '../../settings/json-file.js';
import {writeDurably} from '../../storage/durable-file.js';
import {parseRecord} from '../file-ends.js';

const PASTE_TAG = /<pasted_content file="[^"]*\/(paste-[\w-]+\.txt)"[^>]*>/g;
/** A branch leaves out Copilot's locks, the files that it writes anew, and the snapshots that Copilot's own fork omits. */
const NOT_COPIED = /^(inuse\.|events\.jsonl|workspace\.yaml$|rewind-|[^/]*\.lock$)/;
const CHECKPOINT_INDEX = 'checkpoints/index.md';

const hasFolder = (transcript: string): boolean => basename(transcript).startsWith('events.jsonl');

/** Returns undefined for a file that cannot be read, since the transcript can be read without it. */
function textBeside(transcript: string, name: string): string | undefined {
  try {
    return hasFolder(transcript) ? readText(join(dirname(transcript), name)) : undefined;
  } catch {
    return undefined;
  }
}

export const pastesNamedIn = (prompt: string): string[] =>
  Array.from(prompt.matchAll(PASTE_TAG), ([, name = '']) => name);

/** A long paste is kept in a file, and the prompt only names it. */
export const withPastes = (prompt: string, transcript: string): string =>
  prompt.replace(PASTE_TAG, (tag, name: string) => textBeside(transcript, `files/${name}`) ?? tag);

export async function pastesBeside(transcript: string): Promise<string[]> {
  const folder = join(dirname(transcript), 'files');
  const names = await readdir(folder).catch(() => []);
  return names.filter(name => /^paste-.*\.txt$/.test(name)).map(name => join(folder, name));
}

/** Reads a value of workspace.yaml, if it stands on one line. */
function valueIn(yaml: string, key: string): string | undefined {
  const value = new RegExp(`^${key}: +([^|>\\s].*)$`, 'm').exec(yaml)?.[1]?.trim();
  if (value?.startsWith('"')) return (parseRecord(`[${value}]`) as string[] | undefined)?.[0];
  return value?.startsWith("'") ? value.slice(1, -1).replaceAll("''", "'") : value;
}

/** The transcript never has the name that the user gave, and in older releases it lacks the folder too. */
export function workspaceOf(transcript: string): {cwd?: string; title?: string} {
  const yaml = textBeside(transcript, 'workspace.yaml') ?? '';
  const isNamed = valueIn(yaml, 'user_named') === 'true';
  return {cwd: valueIn(yaml, 'cwd'), title: isNamed ? valueIn(yaml, 'name') : undefined};
}

/** What the turns that a branch leaves out have added. */
export interface LeftOut {
  pastes: Set<string>;
  /** Copilot's checkpoints from this number on belong to the turns that are left out. */
  checkpoint: number;
}

/** The plan and the to-do list have no history, so they are copied as they are now, as Copilot's own rewind leaves them. */
export async function copyWorkspace(transcript: string, folder: string, leftOut: LeftOut): Promise<void> {
  if (!hasFolder(transcript)) return;
  const source = dirname(transcript);
  const isLater = (number: string | undefined): boolean => Number(number) >= leftOut.checkpoint;
  const isWanted = (name: string): boolean =>
    !NOT_COPIED.test(name) &&
    !isLater(/^checkpoints\/(\d+)-/.exec(name)?.[1]) &&
    !leftOut.pastes.has(relative('files', name));
  await cp(source, folder, {
    recursive: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
    filter: path => isWanted(relative(source, path)),
  });
  if (!existsSync(join(folder, CHECKPOINT_INDEX))) return;
  const numberOf = (line: string): string | undefined => /^\| *(\d+) *\|/.exec(line)?.[1];
  const lines = (textBeside(transcript, CHECKPOINT_INDEX) ?? '')
    .split('\n')
    .filter(line => !isLater(numberOf(line)));
  await writeDurably(join(folder, CHECKPOINT_INDEX), lines.join('\n'));
  const count = lines.filter(numberOf).length;
  // Without the count, Copilot would not tell the model of the checkpoints, and would number the next one 1 again.
  const location =
    textBeside(transcript, 'workspace.yaml')?.match(/^(cwd|git_root|repository|branch): .*/gm) ?? [];
  const fields = [`id: ${basename(folder)}`, ...location, `summary_count: ${count}`];
  if (count > 0) await writeDurably(join(folder, 'workspace.yaml'), `${fields.join('\n')}\n`);
}
