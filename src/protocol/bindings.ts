/** The keys that follow the prefix. They are tmux's wherever tmux has the same command. */
import type {Bindings, Settings} from '../settings/table.js';
import {ARRANGEMENTS} from '../workspace/arrangements.js';
import {COMMANDS, isCommandName} from './command-table.js';
import {parseScreenLine, splitChain} from './parse-command.js';

export interface Binding {
  key: string;
  command: string;
  summary: string;
  /** For a moment after such a binding, any such binding works without the prefix. */
  repeats: boolean;
}

type Row = readonly [key: string, command: string, summary?: string];

const SIDES = ['Left', 'Right', 'Up', 'Down'];

/** A summary fits the list of keys on a terminal of 80 columns. */
const ROWS: readonly Row[] = [
  ['c', 'new-tab', 'Open a tab with a shell'],
  ['a', 'pick-agent', 'Open a tab with an agent'],
  ['%', 'split --right', 'Split the pane side by side'],
  ['"', 'split --down', 'Split the pane top and bottom'],
  ['x', 'close', 'Close the pane'],
  ['&', 'close-tab', 'Close the tab'],
  ['d', 'detach', 'Detach, leaving everything running'],
  ['z', 'zoom', 'Zoom the pane in or out'],
  ['[', 'copy-mode', 'Scroll, search and copy history'],
  ['PageUp', 'copy-mode --up', "Go a page up in the pane's history"],
  [']', 'paste'],
  ['i', 'info', 'Say how the pane runs and came back'],
  ['h', 'history', 'Browse the conversations'],
  ['u', 'rewind', 'Go back to before a prompt'],
  ['R', 'restore', "Take back the last turn's files, or more"],
  ['A', 'atlas', 'Open Atlas, the graph of conversations'],
  ['r', 'redraw'],
  ['g', 'overview', 'See who needs you, in every project'],
  ['b', 'sidebar', 'Show or hide the sidebar of agents'],
  ['v', 'review', 'Review what the agent changed'],
  ['W', 'worktree', 'Start, land or discard a worktree'],
  ['Tab', 'next-waiting', 'Go to a pane that waits for you'],
  ['BSpace', 'go-back', 'Go back to where you jumped from'],
  ['U', 'limit', 'Deal with a usage limit, or see usage'],
  ['w', 'tree', 'Choose a workspace, tab or pane'],
  ['s', 'tree --workspaces', 'Choose a workspace'],
  ['L', 'last-project', 'Go back to the last project'],
  [':', 'prompt'],
  ['?', 'keys', 'Search the keys and commands'],
  ['~', 'show-messages', 'Read the latest messages again'],
  ['S', 'settings', 'Edit the settings'],
  ['n', 'select-tab --next', 'Go to the next tab'],
  ['p', 'select-tab --previous', 'Go to the previous tab'],
  ['l', 'select-tab --last', 'Go back to the last tab'],
  [',', 'rename-tab'],
  ['I', 'set-icon', "Set the tab's icon"],
  ['.', 'move-tab', 'Move the tab to a number'],
  ['<', 'move-tab --left', 'Move the tab to the left'],
  ['>', 'move-tab --right', 'Move the tab to the right'],
  ['$', 'rename-workspace'],
  ['o', 'select-pane --next', 'Go to the next pane'],
  [';', 'select-pane --last', 'Go back to the last pane'],
  ['q', 'show-panes', 'Number the panes, to go to one'],
  ['{', 'swap-pane --up', 'Swap with the pane before'],
  ['}', 'swap-pane --down', 'Swap with the pane after'],
  ['C-o', 'rotate', 'Rotate the panes'],
  ['M-o', 'rotate --down', 'Rotate the panes the other way'],
  ['!', 'break-pane'],
  ['@', 'join-pane --right', 'Bring a pane from another tab'],
  ['Space', 'arrange', 'Arrange the panes in the next way'],
  ...SIDES.map((side): Row => [
    side,
    `select-pane --${side.toLowerCase()}`,
    `Go one pane ${side.toLowerCase()}`,
  ]),
  ...SIDES.map((side): Row => [
    `C-${side}`,
    `resize-pane --${side.toLowerCase()}`,
    `Move the border ${side.toLowerCase()}`,
  ]),
  ...SIDES.map((side): Row => [
    `M-${side}`,
    `resize-pane --${side.toLowerCase()} 5`,
    `Move the border ${side.toLowerCase()} by 5`,
  ]),
  ...ARRANGEMENTS.map((way, index): Row => [`M-${index + 1}`, `arrange ${way}`, `Arrange the panes ${way}`]),
];

/** Each digit goes to the tab of that number. Where the first tab is 1, the key 0 is for the tenth. */
const digitRows = (baseIndex: number): Row[] =>
  Array.from({length: 10}, (_, index) => [
    String((index + baseIndex) % 10),
    `select-tab ${index + baseIndex}`,
  ]);

/** The arrows repeat, as in tmux. So do the keys that move a tab, which tmux lacks and which leave the focus alone. */
const REPEATING = ['<', '>', ...SIDES.flatMap(side => [side, `C-${side}`, `M-${side}`])];

function summaryOf(line: string): string {
  const known = ROWS.find(row => row[1] === line)?.[2];
  if (known) return known;
  // The defaults are described at every attach, so they are not parsed.
  if (isCommandName(line)) return COMMANDS[line].summary;
  if (/^select-tab \d+$/.test(line)) return line.replace('select-tab', 'Go to tab');
  const [first, ...later] = parseScreenLine(line);
  const {name, operands} = first;
  const [, , otherwise] = operands;
  if (later.length > 0) return [first, ...later].map(each => each.name).join(', then ');
  if (name === 'if-program' && otherwise && splitChain(otherwise).length > 0)
    return `${summaryOf(otherwise)}, by the program in front`;
  return COMMANDS[name].summary;
}

function described(bindings: Bindings, repeats: boolean): Binding[] {
  return Object.entries(bindings).flatMap(([key, command]) =>
    command === null ? [] : {key, command, summary: summaryOf(command), repeats},
  );
}

/** The defaults, overlaid with the user's. The prefix, pressed again, goes to the pane. */
export function prefixBindings({prefix, prefix2, baseIndex, keys, repeatKeys}: Settings): Binding[] {
  const commands = new Map<string, string | null>([
    ...[...ROWS, ...digitRows(baseIndex)].map(([key, command]) => [key, command] as const),
    ...(prefix2 === null ? [] : [[prefix2, 'send-prefix --second'] as const]),
    [prefix, 'send-prefix'],
    ...Object.entries(repeatKeys),
    ...Object.entries(keys),
  ]);
  const repeats = (key: string): boolean =>
    !(key in keys) && (key in repeatKeys || (key !== prefix && key !== prefix2 && REPEATING.includes(key)));
  return [...commands].flatMap(([key, command]) => described({[key]: command}, repeats(key)));
}

/** Every binding, with its key written as it is pressed. */
export function allBindings(settings: Settings): Binding[] {
  const prefixed = prefixBindings(settings).map(binding => ({
    ...binding,
    key: `${settings.prefix} ${binding.key}`,
  }));
  return [...described(settings.rootKeys, false), ...prefixed];
}
