/** What the commands for checkpoints give, and how that is printed. */
import {counted, sized} from '../../base/amounts.js';
import {localTime} from '../../base/local-time.js';
import {printable, shortened} from '../../base/printable.js';
import {abbreviateHome} from '../../platform/paths.js';
import type {Scope} from '../commands/checkpoints.js';
import {asJson, asLines, columns, optional, tableOf, text, textOrJson, type View} from './format.js';
import type {Goal} from './steering.js';

export interface ConversationState {
  /** The title is null if the conversation could not be read, and so cannot be gone back to. */
  title: string | null;
  prompt: string | null;
  goal: Goal | null;
}

export interface CheckpointListing extends ConversationState {
  id: string;
  turn: number | null;
  when: 'before' | 'after';
  time: string;
  kind: 'turn' | 'named' | 'safety';
  name: string | null;
  approximate: boolean;
  pane: string | null;
  agent: string | null;
  conversation: string | null;
  scopes: Scope[];
  /** The files that were too large, or could not be stored. */
  skipped: string[];
  /** The folder that it is a snapshot of. */
  folder: string;
}

export interface ProjectUsage {
  project: string;
  count: number;
  turns: number;
  named: number;
  safety: number;
  bytes: number;
}

interface StorageUsage {
  dataDir: string;
  checkpoints: {count: number; bytes: number; limitBytes: number; projects: ProjectUsage[]};
  scrollback: {panes: number; bytes: number};
}

/** What a restore does to files, or would do. */
export interface RestoredFiles {
  files: {
    path: string;
    action: string;
    author: string;
    chosen: boolean;
    obstacle: string | null;
    diff?: string;
  }[];
  /** How many files that others changed are left as they are. */
  kept: number;
  missed: {path: string; reason: string; author: string | undefined; checkpoint: string | null}[];
  folder: string;
}

export interface RestoreReport {
  /** This is absent for a restore that is only being finished. */
  restored?: RestoredFiles & {notes?: string[]};
  /** The report in the words of the question that came before it. */
  lines: string[];
}

interface DiffReport {
  restored: RestoredFiles;
  patches: {heading: string[]; body: string[]}[];
  missedLines: string[];
}

interface CheckpointList {
  checkpoints: CheckpointListing[];
  /** They are those of the whole project, and not of one conversation. */
  ofProject: boolean;
  folder: string;
}

export const HOLDS = 'the record only: neither the transcript nor the files';
const DIFF_COLORS: Record<string, number> = {'+': 32, '-': 31, '@': 36};
const BOLD = 1;

const checkpointsText = ({checkpoints, ofProject, folder}: CheckpointList): string =>
  tableOf(checkpoints, {
    ID: ({id}) => id,
    TIME: ({time}) => localTime(time),
    ...(ofProject && {
      PANE: ({pane}: CheckpointListing) => pane,
      AGENT: ({agent}: CheckpointListing) => agent,
    }),
    TURN: ({turn}) => turn,
    WHEN: ({kind, when, approximate}) =>
      ({turn: when, named: 'by hand', safety: 'safety'})[kind] + (approximate ? ' (approximate)' : ''),
    ...(checkpoints.some(each => each.folder !== folder) && {
      FOLDER: (each: CheckpointListing) => abbreviateHome(each.folder),
    }),
    ABOUT: ({name, prompt}) => name ?? (prompt ? shortened(prompt, 60) : null),
  });

function diffText({patches, missedLines}: DiffReport, {colors}: View): string {
  const paint = (color: number | undefined, line: string): string =>
    color && colors ? `\x1b[${color}m${line}\x1b[m\n` : `${line}\n`;
  const lines = patches.flatMap(({heading, body}) => [
    ...heading.map(line => paint(BOLD, line)),
    ...body.map(line => paint(DIFF_COLORS[line.slice(0, 1)], line)),
  ]);
  return lines.join('') + asLines(missedLines);
}

const storageText = ({checkpoints: {count, bytes, limitBytes, projects}, scrollback}: StorageUsage): string =>
  columns([
    ['Checkpoints', `${sized(bytes)} of ${sized(limitBytes)}`, counted(count, 'checkpoint')],
    ...projects.map(({project, bytes, turns, named, safety}) => [
      `  ${abbreviateHome(project)}`,
      sized(bytes),
      `${counted(turns, 'turn')}, ${named} by hand, ${safety} safety`,
    ]),
    ['Scrollback', sized(scrollback.bytes), counted(scrollback.panes, 'pane')],
  ]);

function importText({id, title, isStored}: {id: string; title: string; isStored: boolean}): string {
  const next = isStored
    ? `"reprise resume ${id}" opens it`
    : "It opens once its transcript is in the agent's own store";
  return `Imported "${printable(title)}" as ${id}. That is ${HOLDS}. ${next}.\n`;
}

const restore = text<RestoreReport>(({restored, lines}, {flags}) =>
  flags.json && restored ? asJson(restored) : asLines(lines),
);

export const CHECKPOINT_FORMATS = {
  checkpoint: optional(text<{id: string}>(({id}, {screen}) => `${screen ? 'Took checkpoint ' : ''}${id}\n`)),
  checkpoints: textOrJson(checkpointsText, ({checkpoints}) => asJson(checkpoints)),
  diff: textOrJson(diffText, ({restored}) => asJson(restored)),
  restore,
  rewind: optional(restore),
  storage: textOrJson(storageText),
  export: text<{path: string}>(({path}) => `Wrote ${printable(path)}. It holds ${HOLDS}.\n`),
  import: text(importText),
};
