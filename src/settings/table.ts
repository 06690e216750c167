/** Every setting, once. config.json's checks, the settings overlay and the manual all come from here. */
import * as v from 'valibot';
import {isHostName, notHostName} from '../base/host-name.js';
import {keyName, parseKey} from '../base/input.js';
import {KEYBOARD_LAYOUTS} from '../base/keyboard-layout-table.js';
import {notList, oneOf} from './json-file.js';

export interface Setting<Value> {
  schema: v.GenericSchema<unknown, Value>;
  default: Value;
  summary: string;
  /** The values that the overlay steps through. */
  choices?: readonly Value[];
  /** It takes a number, though its default is none. */
  isNumber?: true;
}

/** A key's name to a command line; null takes a default binding away. */
export type Bindings = Record<string, string | null>;

export const COLOR_NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];

export const keySchema = v.pipe(
  v.string(),
  v.rawTransform(({dataset, addIssue, NEVER}) => {
    const parsed = parseKey(dataset.value);
    if (parsed) return keyName(parsed);
    addIssue({message: `"${dataset.value}" is not a key; write it as tmux does, such as C-a, M-Left or F5`});
    return NEVER;
  }),
);

const toggle = (byDefault: boolean, summary: string): Setting<boolean> => ({
  schema: v.boolean(),
  default: byDefault,
  summary,
  choices: [true, false],
});

const choice = <const Option extends string>(
  choices: readonly [Option, ...Option[]],
  summary: string,
): Setting<Option> => ({
  schema: oneOf(choices),
  default: choices[0],
  summary,
  choices,
});

interface Range {
  most: number;
  whole?: boolean;
}

const positive = ({most, whole = false}: Range): v.GenericSchema<unknown, number> =>
  v.pipe(
    v.number(),
    v.minValue(whole ? 1 : 0.01, ({requirement}) => `expected at least ${requirement}`),
    v.maxValue(most, `expected at most ${most}`),
    v.check(value => !whole || Number.isInteger(value), 'expected a whole number'),
  );

const amount = (byDefault: number, range: Range, summary: string): Setting<number> => ({
  schema: positive(range),
  default: byDefault,
  summary,
});

const command = (summary: string): Setting<string | null> => ({
  schema: v.nullable(v.string()),
  default: null,
  summary,
});

const bindings = (summary: string): Setting<Bindings> => ({
  schema: notList(v.record(keySchema, v.nullable(v.string()))),
  default: {},
  summary,
});

const COLOR = new RegExp(
  `^(default|(bright-?)?(${COLOR_NAMES.join('|')})|#[0-9a-f]{6}|1?\\d?\\d|2[0-4]\\d|25[0-5])$`,
);

const notColor = ({received}: v.BaseIssue<unknown>): string =>
  `expected a colour such as cyan, bright-blue, 208 or #d97757, not ${received}`;

const color = (byDefault: string, summary: string): Setting<string> => ({
  schema: v.pipe(
    v.union([v.string(), v.number()], notColor),
    v.transform(value => String(value).toLowerCase()),
    v.regex(COLOR, notColor),
  ),
  default: byDefault,
  summary,
});

const setting = <Value>(definition: Setting<Value>): Setting<Value> => definition;

export const SETTINGS = {
  prefix: setting({schema: keySchema, default: 'C-b', summary: 'The key that comes before every binding.'}),
  prefix2: setting<string | null>({
    schema: v.nullable(keySchema),
    default: null,
    summary: 'A second key that does what the prefix does.',
  }),
  keys: bindings(
    'Bindings that follow the prefix, as {"|": "split --right ; arrange tiled"}. null removes a default.',
  ),
  repeatKeys: bindings(
    "Bindings that follow the prefix and repeat, as with tmux's bind -r: for half a second after one, any of them needs no prefix. A key that is also in keys does not repeat.",
  ),
  rootKeys: bindings('Bindings that need no prefix, as {"M-Left": "select-pane -L"}.'),
  keyboardLayout: setting<string>({
    schema: oneOf(['auto', ...Object.keys(KEYBOARD_LAYOUTS)]),
    default: 'auto',
    summary:
      'Your non-Latin layout, by its XKB name, such as bg or ru(phonetic). It tells which key Ctrl was pressed with, where the terminal names only the letter. auto goes by the letters typed lately, and then by the locale.',
  }),
  mouse: toggle(true, 'Use the mouse. Off leaves it to the outer terminal.'),
  shell: command('The shell for new panes, with any arguments. null is $SHELL, as a login shell.'),
  shellIntegration: toggle(
    true,
    'Have bash, zsh and fish mark their prompts and tell what they run. No start-up file is changed.',
  ),
  baseIndex: setting<0 | 1>({
    schema: v.picklist([1, 0], 'expected 0 or 1'),
    default: 1,
    summary: "The first tab's number.",
    choices: [1, 0],
  }),
  'colors.accent': color('cyan', "The focused pane's border, the active tab and selected rows."),
  'colors.border': color('default', 'The other borders. default is the text colour, dimmed.'),
  'colors.barText': color('default', "The bar's text."),
  'colors.barBackground': color('default', "The bar's background."),
  'colors.depth': choice(
    ['auto', 'truecolor', '256', '16'],
    'The colours that the outer terminal can show. auto goes by COLORTERM and TERM.',
  ),
  'copyMode.keys': choice(
    ['auto', 'vi', 'emacs'],
    "Copy mode's keys. auto is vi if VISUAL or EDITOR names a vi.",
  ),
  'copyMode.command': command(
    'A shell command that reads copied text. null is pbcopy, wl-copy, xclip or xsel, whichever fits.',
  ),
  'scrollback.persist': toggle(
    true,
    "Keep each pane's output on disk, encrypted, and show it again when the pane comes back.",
  ),
  'scrollback.limitMB': amount(
    10,
    {most: 4096},
    'Megabytes of history for each pane. The oldest goes first.',
  ),
  'checkpoints.enabled': toggle(
    true,
    "Snapshot the project's files before and after each turn. Turning it off deletes nothing.",
  ),
  'checkpoints.keep': amount(
    10,
    {most: 1000, whole: true},
    "How many of each conversation's latest turns keep their checkpoints.",
  ),
  'checkpoints.limitMB': amount(
    2048,
    {most: 1_000_000},
    "Megabytes for all projects' checkpoints together. The oldest turns go first.",
  ),
  'checkpoints.maxFileMB': amount(
    20,
    {most: 500},
    'A larger file is left out of checkpoints, and is never put back or deleted.',
  ),
  'checkpoints.maxFiles': amount(
    100_000,
    {most: 1_000_000, whole: true},
    'A project with more files that are not ignored gets no checkpoints.',
  ),
  resume: choice(
    ['always', 'ask', 'never'],
    'Whether an agent that comes back after a stop or a crash reopens its conversation. With ask, each pane offers the choice.',
  ),
  'agents.hooks': toggle(
    true,
    "Add Reprise's hooks to an agent's launch, beside your own, for its status, its goal and exact checkpoints.",
  ),
  'agents.inline': toggle(
    true,
    'Launch agents on the normal screen, so that their conversations reach history.',
  ),
  'agents.statusLine': toggle(
    true,
    "Learn Claude Code's quota through a status line, which runs your own and shows nothing else.",
  ),
  'limits.continue': choice(
    ['ask', 'always', 'never'],
    'Whether Reprise tells an agent to go on when its usage limit resets. One that goes on by itself is left to do so.',
  ),
  'sleep.afterMinutes': setting<number | null>({
    schema: v.nullable(positive({most: 1_000_000})),
    default: null,
    isNumber: true,
    summary:
      'Minutes for which an agent is idle and out of sight before it sleeps; null is never. If it is set and resume is always, a revival also leaves agents asleep that are out of sight.',
  }),
  'on.blocked': command(
    'A shell command to run when an agent out of sight asks something. It reads the event as JSON.',
  ),
  'on.done': command('Likewise, when one finishes a turn.'),
  'on.error': command("Likewise, when one's turn fails."),
  'on.limit': command('Likewise, when one hits a usage limit. With null, on.error runs for that.'),
  hosts: setting<string[]>({
    schema: v.array(
      v.pipe(
        v.string(),
        v.check(isHostName, ({input}) => notHostName(input)),
      ),
    ),
    default: [],
    summary: 'The machines whose agents join the overview, by their names for ssh, as ["box"].',
  }),
  keyCommand: command(
    'A shell command that prints the encryption key, in place of the key file. Read when the server starts.',
  ),
};

export type SettingName = keyof typeof SETTINGS;
export type Settings = {[Name in SettingName]: (typeof SETTINGS)[Name]['default']};

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export const ON_SETTINGS = ['on.blocked', 'on.done', 'on.error', 'on.limit'] as const;

export type OnSetting = (typeof ON_SETTINGS)[number];

/** While a screen shows a host, these are still those of its own machine. */
export const CLIENT_SETTINGS: readonly SettingName[] = SETTING_NAMES.filter(name =>
  /^(prefix2?|(repeat|root)?[kK]eys|keyboardLayout|mouse|baseIndex|hosts|(colors|copyMode|on)\..*)$/.test(
    name,
  ),
);

export const isSettingName = (name: string): name is SettingName => Object.hasOwn(SETTINGS, name);

export const holdsBindings = (name: SettingName): boolean =>
  ['keys', 'repeatKeys', 'rootKeys'].includes(name);

export function defaultSettings(): Settings {
  return Object.fromEntries(SETTING_NAMES.map(name => [name, SETTINGS[name].default])) as Settings;
}
