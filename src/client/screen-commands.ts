/** Runs a command from a key, a click or the prompt. Those that are overlays run here; the rest go to the server. */
import {quote} from 'shlex';
import {Cancelled} from '../base/failure.js';
import {paneOn, THIS_MACHINE} from '../base/host-name.js';
import {asPasted} from '../base/input.js';
import {allBindings} from '../protocol/bindings.js';
import {COMMAND_NAMES, type CommandName, COMMANDS, type Flags} from '../protocol/command-table.js';
import {complete, typedWords} from '../protocol/completion.js';
import {helpFor, remarks, synopsis} from '../protocol/help.js';
import {type Invocation, parseScreenCommand, parseScreenLine, splitChain} from '../protocol/parse-command.js';
import {splitPromptLine} from '../protocol/prompt-line.js';
import {namePattern} from '../protocol/usage-checks.js';
import {COPY_KEYS} from '../scrollback/copy-keys.js';
import {VERSION} from '../storage/version.js';
import {chooseFromHistory} from './history-overlay.js';
import {showOverview} from './overview/overview.js';
import {ignoreCancelled, type ScreenContext} from './screen-context.js';
import {editSettings} from './settings-overlay.js';
import {chooseFromTree} from './tree-overlay.js';
import {Dialog} from './ui/dialog.js';
import {PaneNumbers} from './ui/pane-numbers.js';
import {Picker} from './ui/picker.js';
import {Prompt} from './ui/prompt.js';
import {WaitingBox} from './ui/waiting-box.js';
import {chooseFromWorktrees} from './worktrees-overlay.js';

async function prompt(context: ScreenContext, initial = ''): Promise<void> {
  const {screen, history, server, call} = context;
  // A folder of layouts that cannot be read is for the command itself to report.
  const layouts = await call('layouts').catch(() => []);
  const inView = [...(screen.state?.tabs.map(({name}) => name) ?? []), ...screen.panes.map(({id}) => id)];
  const known = {
    pane: inView,
    agent: server.agents,
    layout: layouts.map(({name}) => name),
    folder: [],
    host: [THIS_MACHINE, ...screen.settings.hosts],
  };
  const among = (words: string[], worktree: string[]): string[] =>
    complete(words, kind => ({...known, worktree})[kind]).map(quote);
  // Listing the worktrees runs git for each, so it waits until a Tab may need them.
  const candidates = (text: string): string[] | Promise<string[]> => {
    const words = typedWords(text);
    if (!words.slice(0, -2).includes('worktree')) return among(words, []);
    return call('worktree list').then(
      list => among(words, 'present' in list ? list.present.flatMap(({branch}) => branch ?? []) : []),
      () => among(words, []),
    );
  };
  const line = (
    await screen.open<string>(host => new Prompt({label: ':', initial, history, complete: candidates}, host))
  )?.trim();
  if (!line) throw new Cancelled();
  if (line !== history.at(-1)) history.push(line);
  await runChain(context, splitPromptLine(line));
}

interface KeyEntry {
  command: string;
  /** The command is a whole line. Otherwise it is a name, for the prompt to start with. */
  bound: boolean;
  /** These lines are shown in place of the command's help. */
  explained?: string[];
}

async function listKeys(context: ScreenContext): Promise<void> {
  const {screen} = context;
  const bindings = allBindings(screen.settings);
  const width = Math.max(...bindings.map(({key}) => key.length));
  const keys = bindings.map(({key, command, summary}) => ({
    label: `${key.padEnd(width)}  ${summary}`,
    keywords: command,
    value: {command, bound: true},
  }));
  const commands = COMMAND_NAMES.filter(name => COMMANDS[name].only !== 'shell').map(name => ({
    label: `${`:${name}`.padEnd(width)}  ${COMMANDS[name].summary}`,
    value: {command: name, bound: false},
  }));
  const copyKeys = Object.values(COPY_KEYS).map(({does, vi, emacs}) => ({
    label: `${'copy mode'.padEnd(width)}  ${does}`,
    value: {
      command: 'copy-mode',
      bound: true,
      explained: [does, '', `vi     ${vi.join(' ') || 'none'}`, `emacs  ${emacs.join(' ') || 'none'}`],
    },
  }));
  const items = [...keys, ...commands, ...copyKeys];
  const preview = ({command, bound, explained}: KeyEntry): string[] => {
    if (explained) return explained;
    const name = bound ? parseScreenLine(command)[0].name : (command as CommandName);
    return [`:${command} ${bound ? '' : synopsis(name)}`, '', `${COMMANDS[name].summary}. ${remarks(name)}`];
  };
  const chosen = await screen.open<KeyEntry>(
    host => new Picker({title: 'Keys and commands', items, action: 'run', preview}, host),
  );
  if (!chosen) throw new Cancelled();
  await (chosen.bound
    ? runChain(context, splitChain(chosen.command))
    : prompt(context, `${chosen.command} `));
}

async function showPanes({screen, call}: ScreenContext): Promise<void> {
  const id = await screen.open<string>(
    host => new PaneNumbers(() => ({panes: screen.panes, focus: screen.state?.focus}), host),
  );
  if (!id) throw new Cancelled();
  await call('select-pane', {flags: {target: id}});
}

/** The server only names the programs, so that a slow pattern cannot hold up the other clients. */
async function ifProgram(context: ScreenContext, {operands}: Invocation): Promise<void> {
  const [pattern = '', then = '', otherwise = ''] = operands;
  const names = await context.call('if-program', {operands: [pattern, then]});
  await runChain(context, splitChain(names.some(name => namePattern(pattern).test(name)) ? then : otherwise));
}

/** Most screens never open a review, so its code is run only when one does. */
function review(context: ScreenContext, flags: Flags<'review'>): Promise<void> {
  const opening = import('./review/page.js').then(({showReview}) => showReview(context, flags));
  context.hold(opening.catch(() => undefined));
  return opening;
}

const OVERLAYS: Partial<
  Record<CommandName, (context: ScreenContext, invocation: Invocation) => Promise<void>>
> = {
  prompt: context => prompt(context),
  redraw({screen}) {
    screen.reset();
    return Promise.resolve();
  },
  'if-program': ifProgram,
  keys: listKeys,
  history: (context, {flags, operands}) =>
    chooseFromHistory(context, {all: 'all' in flags, query: operands[0]}),
  overview: showOverview,
  review: (context, {flags}) => review(context, flags),
  worktree: context => chooseFromWorktrees(context, words => runOnScreen(context, words)),
  async 'show-messages'({screen}) {
    const {past} = screen.notices;
    const lines = past.length > 0 ? past.toReversed() : ['There has been none'];
    await screen.open<true>(host => new Dialog({title: 'Messages', lines}, host));
  },
  'show-panes': showPanes,
  settings: editSettings,
  tree: (context, {flags}) => chooseFromTree(context, {folded: 'workspaces' in flags}),
};

const JUMPS: readonly CommandName[] = ['next-waiting', 'go-to', 'go-back'];

export const offersHistory = ({name, operands, flags}: Invocation): boolean =>
  name === 'resume' && operands.length === 0 && !('continue' in flags);

/** What these do may close the pane in view, so what is typed meanwhile must not go on to the pane that takes its place. */
const WAITED_FOR = new Map(
  Object.entries({land: 'Landing…', discard: 'Discarding…', recover: 'Recovering…'}),
);

async function runWaiting(
  context: ScreenContext,
  words: string[],
  {text, host}: {text: string; host: string | null},
): Promise<string> {
  const cancel = new AbortController();
  let close = (): void => undefined;
  void context.screen.open<never>(host => {
    close = host.close;
    return new WaitingBox(text, () => cancel.abort());
  });
  return context.run(words, {hold: false, signal: cancel.signal, host}).finally(() => {
    close();
    context.guardQuestion({always: true});
  });
}

/** Returns undefined unless the command is one that no single server can run. */
function runAcrossServers(
  context: ScreenContext,
  {name, flags}: Invocation,
  host: string | null,
): Promise<void> | undefined {
  const target = 'target' in flags && typeof flags.target === 'string' ? flags.target : '';
  if (name === 'detach' && host !== null && flags.host === undefined)
    return Promise.resolve().then(context.detach);
  if (name === 'go-to' && context.servers.hasHosts && /^%\d+$/.test(target))
    return context.jumps.goTo(paneOn(host, target));
  const {copied} = context.servers;
  if (name === 'paste' && copied && copied.host !== host && target === '' && flags.host === undefined) {
    context.send({type: 'paste', base64: asPasted(copied.text).toString('base64')});
    return Promise.resolve();
  }
  return context.jumps.run(name);
}

async function runCommand(context: ScreenContext, words: string[], invocation: Invocation): Promise<void> {
  const {name, flags} = invocation;
  const local = flags.version ? VERSION : helpFor(invocation);
  const hasAction = COMMANDS[name].actions !== undefined && invocation.operands.length > 0;
  const overlay = hasAction ? undefined : OVERLAYS[offersHistory(invocation) ? 'history' : name];
  const host = context.servers.hostFor(invocation);
  if (local === undefined && overlay) {
    // An overlay is of the server in view.
    if (host !== context.servers.shown.host) {
      const {target} = flags as Flags<'review'>;
      await context.call('attach', {flags: {target, directory: flags.directory}}, {host, shows: true});
    }
    return overlay(context, invocation);
  }
  const waiting = name === 'worktree' ? WAITED_FOR.get(invocation.operands[0] ?? '') : undefined;
  const running =
    local ??
    runAcrossServers(context, invocation, host) ??
    (waiting === undefined
      ? // What is typed during a restart must not wait in this process, which is about to go.
        context.run(words, {hold: name !== 'restart', host})
      : runWaiting(context, words, {text: waiting, host}));
  const output = (await running) ?? '';
  const lines = output.trimEnd().split('\n');
  if (JUMPS.includes(name)) context.guardQuestion();
  if (lines.length > 1) await context.screen.open<true>(host => new Dialog({title: name, lines}, host));
  else if (lines[0]) context.screen.notices.add(lines[0]);
}

/**
 * Nothing runs unless every command is well formed. Each begins in the same turn of the event loop in which the
 * one before ends, so input that waits for one goes on waiting for the next.
 */
async function runChain(context: ScreenContext, chain: string[][]): Promise<void> {
  for (const [words, invocation] of chain.map(words => [words, parseScreenCommand(words)] as const)) {
    const leavingPage = context.screen.page?.beforeCommand(words);
    if (leavingPage) context.hold(leavingPage.catch(() => undefined));
    if (leavingPage && !(await leavingPage)) return;
    await runCommand(context, words, invocation);
  }
}

/** Runs a binding's line, or the words of one command. A chain ends at a failure, and quietly at a refusal. */
export async function runOnScreen(context: ScreenContext, command: string | string[]): Promise<void> {
  await runChain(context, typeof command === 'string' ? splitChain(command) : [command]).catch(
    ignoreCancelled,
  );
}
