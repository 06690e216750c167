/** What vim-tmux-navigator asks of tmux: a shell test for the program in a pane, and the bindings that use it. */
import {type Named, Skip} from './commands.js';
import type {Argument} from './parser.js';

const PROGRAMS = String.raw`g?\.?(view|l?n?vim?x?|fzf)(diff)?(-wrapped)?`;

/** The test lists the pane's programs, by `ps` or by tmux's own idea of them, and greps for a name. */
const GREP =
  /^[^|]*#\{pane_(?:tty|current_command)\}[^|]*\|\s*(e?grep(?:\s+-\w+)*)\s+(?:'([^']*)'|"([^"]*)"|(\w+))\s*$/;

/** What comes before the name in the lines that are searched: the state of a process, or its folder. */
const BEFORE_NAME = /^(?:\^\[\^TXZ \](?:\+|\*\\\+) \+|\(\^\|\\?\/\)|\^)?(?:\(\\*S\+\\*\/\)\?)?/;

/** Turns such a test into the pattern of `if-program`. Returns undefined for any other test. */
export function programPattern(test: string): string | undefined {
  const [, grep, single, double, bare] = GREP.exec(test) ?? [];
  const given = single ?? double ?? bare;
  if (grep === undefined || given === undefined || /[vF]/.test(grep) || given.includes('[[:'))
    return undefined;
  // Without -E, these characters stand for themselves.
  if (!/^e|E/.test(grep) && /[(|?+]/.test(given)) return undefined;
  const [before = ''] = BEFORE_NAME.exec(given) ?? [];
  const name = given.slice(before.length);
  const [start, end] = [before.includes('^') ? '' : '.*', name.endsWith('$') ? '' : '.*'];
  if (name.includes(' ')) return undefined;
  return start || end ? `${start}(${name.replace(/\$$/, '')})${end}` : name.slice(0, -1);
}

/** The oldest form is shell text: `(TEST && tmux send-keys C-h) || tmux select-pane -L`, perhaps with several tests. */
export function shellForm(text: string): [pattern: string, then: string, otherwise: string] | undefined {
  const parts = text.split(/\s\|\|\s/).map(part => part.trim());
  const [, otherwise] = /^tmux ([^|&;]+)$/.exec(parts.pop() ?? '') ?? [];
  const tests = parts.map(part => /^\((.+) && tmux ([^|&;]+)\)$/.exec(part) ?? []);
  const patterns = tests.map(([, test = '']) => programPattern(test));
  const [then, other] = new Set(tests.map(([, , command]) => command));
  return then && !other && otherwise && !patterns.includes(undefined)
    ? [patterns.join('|'), then, otherwise]
    : undefined;
}

const MOVES = [
  ['left', 'C-h', '-L'],
  ['down', 'C-j', '-D'],
  ['up', 'C-k', '-U'],
  ['right', 'C-l', '-R'],
  ['prev', 'C-\\', '-l'],
] as const;

export const isNavigatorOption = (name: string): boolean =>
  /^@vim_navigator_(mapping_(left|down|up|right|prev)|prefix_mapping_clear_screen|pattern|check)$/.test(name);

const block = (...words: string[]): Argument => [{words, lines: [0, 0], source: ''}];

/** The bindings that the plugin makes when it is loaded, given the user's options. */
export function pluginBindings(option: (name: string) => string | undefined): Named[] {
  const keys = (name: string, byDefault: string): string[] =>
    (option(`@vim_navigator_${name}`) ?? byDefault).split(/\s+/).filter(key => key !== '' && key !== 'null');
  const check = option('@vim_navigator_check') ?? "ps -t '#{pane_tty}' | grep -E '^@vim_navigator_pattern$'";
  const pattern = (option('@vim_navigator_pattern') ?? PROGRAMS).replace(BEFORE_NAME, '');
  const test = check.replaceAll('@vim_navigator_pattern', () => pattern);
  if (programPattern(test) === undefined) throw new Skip('its own check for vim would have to be run');
  return [
    ...MOVES.flatMap(([side, byDefault, flag]) =>
      keys(`mapping_${side}`, byDefault).map(key => [
        ...['-n', '--', key, 'if-shell', test],
        ...[block('send-keys', '--', key), block('select-pane', flag)],
      ]),
    ),
    ...keys('prefix_mapping_clear_screen', 'C-l').map(key => ['--', key, 'send-keys', 'C-l']),
  ].map(words => ({name: 'bind-key', words}));
}
