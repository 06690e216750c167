/** How a pane is named and described to the user. */
import {basename} from 'node:path';
import {printable} from '../../model/printable.js';
import type {Status} from '../../model/status.js';
import type {PaneState} from '../../protocol/screen-state.js';
import {abbreviateHome} from '../../storage/paths.js';
import type {Pane} from './pane.js';

/** The statuses that call for the user. */
export const STATUS_NEWS: Partial<Record<Status, string>> = {
  blocked: 'needs you',
  done: 'finished',
  error: 'failed',
};

export function paneName(pane: Pane): string {
  const {record, program, words} = pane;
  if (program?.plan.runs === 'shell') return printable(basename(program.plan.file));
  if (record.kind === 'script') return printable(words?.[0]?.slice(0, 40) ?? 'command');
  return printable(record.agent ?? (record.kind === 'command' ? basename(words?.[0] ?? 'command') : 'shell'));
}

export function paneTitle({program, title}: Pane): string {
  return program?.plan.agent?.driver?.readableTitle?.(title) ?? title;
}

export function badgeOf({record, launch, returned}: Pane): PaneState['badge'] {
  if (launch.outcome === 'resumed')
    return {label: 'Resumed', detail: `Resumed conversation ${record.handle?.id ?? ''}`};
  if (launch.reason !== null) return {label: 'Fresh', detail: `Fresh, because ${launch.reason}`};
  return returned && record.kind === 'agent'
    ? {label: 'Fresh', detail: 'Fresh, because the pane had no turn to resume'}
    : undefined;
}

/** What `info` says, as pairs of a heading and its text. */
export function describePane(pane: Pane): [string, string][] {
  const {record, program, server, workspace} = pane;
  const agentName = (id: string): string => server.config.agents.get(id)?.name ?? id;
  const runs = {
    shell: program?.plan.file ?? 'a shell',
    agent: `${agentName(record.agent ?? '')} ${pane.commandLine}`,
    command: pane.commandLine,
    script: pane.commandLine,
  };
  const rows: [string, string | undefined][] = [
    ['Pane', `${pane.id}, in tab ${workspace.tabOf(pane.id).name}`],
    ['Runs', runs[record.kind]],
    ['Folder', abbreviateHome(record.cwd)],
    [
      'Status',
      program
        ? `${pane.status.current === 'unknown' ? 'running' : pane.status.current}, process ${program.pid}`
        : pane.status.current,
    ],
    ['Launch', badgeOf(pane)?.detail],
    ['Conversation', record.handle?.id],
    ['Set aside', record.aside && `${agentName(record.aside.agent)} conversation ${record.aside.id}`],
  ];
  return rows.flatMap(([heading, text]): [string, string][] =>
    text === undefined ? [] : [[heading, printable(text).trim()]],
  );
}
