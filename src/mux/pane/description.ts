/** How a pane is named and described to the user. */
import {basename} from 'node:path';
import {quote} from 'shlex';
import {printable, shortened} from '../../base/printable.js';
import type {Status} from '../../base/status.js';
import {abbreviateHome} from '../../platform/paths.js';
import type {PaneState} from '../../protocol/screen-state.js';
import type {Pane} from './pane.js';

/** The statuses that call for the user. */
export const STATUS_NEWS: Partial<Record<Status, string>> = {
  blocked: 'needs you',
  done: 'finished',
  error: 'failed',
};

export function paneName(pane: Pane): string {
  const {record, program, words} = pane;
  if (program?.plan.runs === 'shell' && record.kind !== 'agent')
    return printable(shortened(program.guests?.running ?? basename(program.plan.file), 40));
  if (record.kind === 'script') return printable(shortened(words?.[0] ?? 'command', 40));
  return printable(record.agent ?? (record.kind === 'command' ? basename(words?.[0] ?? 'command') : 'shell'));
}

export function paneTitle({watch, title}: Pane): string {
  const hide = watch?.run.agent.title.hide;
  return hide ? title.replace(hide, '') : title;
}

function guestDetail({record, watch}: Pane): string {
  const agent = watch?.run.agent;
  const resume = record.handle
    ? 'It will be resumed'
    : agent?.cannotResume
      ? `It will start fresh, because ${agent.cannotResume}`
      : 'Its conversation is not known yet';
  const missing = [
    agent &&
      (agent.inline.args.length > 0 || Object.keys(agent.inline.env).length > 0) &&
      'its conversation may not reach scrollback',
    agent?.resume.strategy === 'history-file' && 'it has no history file of its own',
    agent?.hooks && "it lacks Reprise's hooks",
  ].filter(Boolean);
  return `${resume}. It was started by hand${missing.length > 0 ? `, so ${missing.join(' and ')}` : ''}`;
}

export function badgeOf(pane: Pane): PaneState['badge'] {
  const {record, launcher, program} = pane;
  const {outcome, reason} = launcher.launch;
  if (program?.guests?.watch) return {label: 'Noticed', detail: guestDetail(pane)};
  if (outcome === 'asking') return undefined;
  if (outcome === 'resumed') {
    const tool = reason && /a call of (\S+)/.exec(reason)?.[1];
    return {
      label: tool ? `Resumed, ${tool} unfinished` : 'Resumed',
      detail: `Resumed${reason ? `, but ${reason}` : ` conversation ${record.handle?.id ?? ''}`}`,
    };
  }
  const because =
    reason ??
    program?.plan.agent?.agent.cannotResume ??
    (launcher.returned && record.kind === 'agent' && program && 'the pane had no turn to resume');
  return because ? {label: 'Fresh', detail: `Fresh, because ${because}`} : undefined;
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
  const changed = Object.values(pane.setup.current.changes).flat();
  const rows: [string, string | undefined][] = [
    ['Pane', `${pane.id}, in tab ${workspace.tabOf(pane.id).name}`],
    ['Runs', runs[record.kind]],
    ['Now with', (record.kind === 'agent' && changed.map(quote).join(' ')) || undefined],
    ['Folder', abbreviateHome(record.cwd)],
    [
      'Status',
      program
        ? `${pane.status.current === 'unknown' ? 'running' : pane.status.current}, process ${program.pid}`
        : pane.status.current,
    ],
    ['Detail', pane.status.detail],
    ['Launch', badgeOf(pane)?.detail],
    ['Conversation', record.handle?.id],
    ['Set aside', record.aside && `${agentName(record.aside.agent)} conversation ${record.aside.id}`],
  ];
  return rows.flatMap(([heading, text]): [string, string][] =>
    text === undefined ? [] : [[heading, printable(text).trim()]],
  );
}
