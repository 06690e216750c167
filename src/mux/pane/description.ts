/** How a pane is named and described to the user. */
import {paneOn} from '../../base/host-name.js';
import {basename} from 'node:path';
import {quote} from 'shlex';
import {printable, shortened, spelledOut} from '../../base/printable.js';
import {contextText} from '../../base/usage.js';
import {abbreviateHome} from '../../platform/paths.js';
import type {PaneState} from '../../protocol/screen-state.js';
import type {TabRecord} from '../../workspace/records.js';
import {commandLineOf} from '../launch/plan.js';
import type {Pane} from './pane.js';

const KINDS = new Map([
  ['question', 'Asks a question'],
  ['auth', 'Asks you to log in'],
]);

export function paneName(pane: Pane): string {
  const {record, program, caption} = pane;
  const {argv} = pane.setup;
  if (program?.plan.runs === 'shell' && record.kind !== 'agent')
    return printable(shortened(caption.foreground ?? basename(program.plan.file), 40));
  if (record.kind === 'script') return printable(shortened(argv?.[0] ?? 'command', 40));
  return printable(record.agent ?? (record.kind === 'command' ? basename(argv?.[0] ?? 'command') : 'shell'));
}

/** What closing some panes deletes. */
export const lostWith = (panes: readonly Pane[]): string =>
  `its scrollback${panes.some(({record}) => record.comments !== undefined) ? ' and its unsent comments' : ''}`;

export function paneTitle({watch, record, mux, caption: {title}}: Pane): string {
  const agent = watch?.run.agent ?? (record.asleep && mux.config.agents.get(record.agent ?? ''));
  const hide = agent?.title.hide;
  return hide ? title.replace(hide, '') : title;
}

function startedByHandDetail({record, watch}: Pane): string {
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

function launchOf(pane: Pane): PaneState['badge'] {
  const {record, launcher, program} = pane;
  const {outcome, reason, unfinishedTool: tool} = launcher.launch;
  if (program?.detector?.watch) return {label: 'Noticed', detail: startedByHandDetail(pane)};
  if (outcome === 'asking') return undefined;
  if (outcome === 'resumed') {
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

/** How a pane came back is no longer news once its agent has had a prompt. That one was started by hand, or cannot resume, stays true. */
export function badgeOf(pane: Pane): PaneState['badge'] {
  const {watch, program} = pane;
  if (pane.launcher.isAsleep)
    return {label: 'Asleep', detail: 'Its process has been ended, and a key wakes it'};
  const isStale = watch?.tracker.hadPrompt && !watch.run.agent.cannotResume && !program?.detector?.watch;
  return isStale ? undefined : launchOf(pane);
}

/** What a pane's agent asks, why it failed, or how its last answer begins. */
export function detailOf({status: {current, remark}, recap, launcher, attention}: Pane): string | undefined {
  if (launcher.choice)
    return launcher.launch.reason ? `Not as it was: ${launcher.launch.reason}` : 'Resume its conversation?';
  const said = remark?.question ?? remark?.message;
  switch (current) {
    case 'blocked':
      return (
        said ?? recap.question ?? (remark?.kind && (KINDS.get(remark.kind) ?? `Asks for ${remark.kind}`))
      );
    case 'error':
      return said ?? recap.error;
    case 'done':
      return recap.answer ?? said;
    case 'idle':
      return recap.answer ?? recap.error;
    case 'exited':
      return launcher.failure && printable(launcher.failure);
    case 'unknown':
      return attention.commandEnding?.detail;
    default:
      return undefined;
  }
}

function commandLineRow({commandLine: {current}, program}: Pane): [string, string | undefined] {
  const text = current && spelledOut(shortened(current.text, 1000));
  return [program && (current?.isGuess ?? program.shell?.isRunning) ? 'Running' : 'Was running', text];
}

/** What `info` says, as pairs of a heading and its text. */
export function describePane(pane: Pane, tab: TabRecord, host: string | null = null): [string, string][] {
  const {record, program, mux} = pane;
  const [commandLine, {context}] = [commandLineOf(pane), pane.recap];
  const agentName = (id: string): string => mux.config.agents.get(id)?.name ?? id;
  const runs = {
    shell: program?.plan.file ?? 'a shell',
    agent: `${agentName(record.agent ?? '')} ${commandLine}`,
    command: commandLine,
    script: commandLine,
  };
  const changed = Object.values(pane.setup.current.changes).flat();
  const rows: [string, string | undefined][] = [
    ['Pane', `${paneOn(host, pane.id)}, in tab ${tab.name}`],
    ['Runs', runs[record.kind]],
    ['Now with', (record.kind === 'agent' && changed.map(quote).join(' ')) || undefined],
    commandLineRow(pane),
    ['Folder', abbreviateHome(record.cwd)],
    [
      'Status',
      program
        ? `${pane.status.current === 'unknown' ? 'running' : pane.status.current}, process ${program.pid}`
        : `${pane.status.current}${pane.launcher.isAsleep ? ', asleep' : ''}`,
    ],
    ['Detail', pane.recap.reason ?? pane.attention.commandEnding?.detail],
    [
      'Context',
      context &&
        `${context.used.toLocaleString('en')} tokens${context.size ? `, ${contextText(context)}` : ''}`,
    ],
    ['Launch', launchOf(pane)?.detail],
    ['Conversation', record.handle?.id],
    ['Set aside', record.aside && `${agentName(record.aside.agent)} conversation ${record.aside.id}`],
  ];
  return rows.flatMap(([heading, text]): [string, string][] =>
    text === undefined ? [] : [[heading, printable(text).trim()]],
  );
}
