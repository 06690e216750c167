/** tmux's commands that have one of Reprise's for an equal. They are spelled as the default bindings are, to compare with those. */
import {abbreviateHome} from '../../platform/paths.js';
import {ARRANGEMENTS} from '../../workspace/arrangements.js';
import {type Arguments, Skip, textOf} from './commands.js';
import {type Form, operands, option, plainText, shellText, type Translating, type Words} from './form.js';

const PANE_FOLDER = /^#\{pane_current_path\}\/?$/;
const PROJECT_FOLDER = '#{session_path}';

const SIDES = {L: '--left', R: '--right', U: '--up', D: '--down'};
const sideOf = ({flags}: Arguments): string | undefined =>
  Object.entries(SIDES).find(([letter]) => flags[letter])?.[1];

const PANE_TARGETS = new Map([
  ...['+', '+1', '{next}'].map(target => [target, '--next'] as const),
  ...['-', '-1', '{previous}'].map(target => [target, '--previous'] as const),
  ...['!', '{last}'].map(target => [target, '--last'] as const),
  ...Object.values(SIDES).map(side => [`{${side.slice(2)}-of}`, side] as const),
]);

function noTarget(target = ''): never {
  throw new Skip(`Reprise has nothing for the target "${target}"`);
}

/** A window's target as a number, or as `--next`, `--previous` or `--last`. */
function tabTarget(target: string | undefined, translating: Translating): string {
  const bare = target?.replace(/^:?=?/, '') ?? '';
  if (/^\d{1,4}$/.test(bare)) {
    translating.useTmuxNumbers();
    return String(Number(bare));
  }
  return (bare.endsWith('-of}') ? undefined : PANE_TARGETS.get(bare)) ?? noTarget(target);
}

function moveTab({flags}: Arguments, translating: Translating): Words {
  const place = tabTarget(flags['t'], translating);
  if (place === '--last') noTarget(flags['t']);
  return ['move-tab', place.replace('--next', '--right').replace('--previous', '--left')];
}

/** tmux gives one word to a shell, and runs several as they are. */
function program({operands}: Arguments): string[] {
  const words = operands.map(shellText);
  const [text = ''] = words;
  if (words.length > 1) return ['--', ...words];
  if (text.trim() === '') return [];
  const isPlain = /^[\w ./:@-]+$/.test(text) && !text.startsWith('exec ');
  return ['--', ...(isPlain ? text.trim().split(/ +/) : ['sh', '-c', text])];
}

/** For a command that starts in the pane's folder unless it is told otherwise. */
const folderOption = (folder: string | undefined): string[] =>
  PANE_FOLDER.test(folder ?? '') ? [] : option('--cwd', folder === PROJECT_FOLDER ? '.' : folder);

const plain = (line: string, flags = ''): Form => [flags, () => line.split(' ')];

const renaming = (name: string): Form => ['', given => [name, ...operands([plainText(given.operands[0])])]];

export const FORMS: Readonly<Partial<Record<string, Form>>> = {
  'new-window': [
    'adc:n:',
    (given, {note}) => {
      const {a, d, c = PROJECT_FOLDER, n} = given.flags;
      if (a) note('the tab opens at the end');
      const folder = PANE_FOLDER.test(c) ? ['--here'] : c === PROJECT_FOLDER ? [] : option('--cwd', c);
      return ['new-tab', ...folder, ...option('--name', n), d && '--detached', ...program(given)];
    },
  ],
  'split-window': [
    'bdfhvc:l:p:',
    given => {
      const {b, d, f, h, c, l, p} = given.flags;
      return [
        ...['split', h ? '--right' : '--down', b && '--before', f && '--full', d && '--detached'],
        ...[...option('--size', p ? `${p}%` : l), ...folderOption(c), ...program(given)],
      ];
    },
  ],
  'display-popup': [
    'BCEb:d:h:s:S:T:w:x:y:',
    given => {
      const {C, d, w, h, T} = given.flags;
      if (C) return ['popup', '--close'];
      const words = program(given);
      return [
        ...['popup', ...folderOption(d), ...option('--width', w), ...option('--height', h)],
        ...option('--title', T?.includes('#') ? undefined : T),
        ...(words[1] === 'sh' && given.operands.length === 1
          ? option('--shell', textOf(given.operands[0]))
          : words),
      ];
    },
  ],

  'select-pane': [
    'DLRUlZt:',
    (given, {note}) => {
      const {l, t, Z} = given.flags;
      if (Z) note('a zoom ends');
      const way = sideOf(given) ?? (l && '--last');
      return [
        'select-pane',
        t === undefined ? (way ?? noTarget()) : (PANE_TARGETS.get(t.replace(/^:?\./, '')) ?? noTarget(t)),
      ];
    },
  ],
  'last-pane': plain('select-pane --last'),
  'resize-pane': [
    'DLRUZx:y:',
    given => {
      const {Z, x, y} = given.flags;
      const cells = given.operands.map(textOf);
      if (![...cells, x ?? '0', y ?? '0'].every(size => /^\d+$/.test(size)))
        throw new Skip('resize-pane takes only a number of cells');
      return Z
        ? ['zoom']
        : ['resize-pane', sideOf(given), ...option('--width', x), ...option('--height', y), ...cells];
    },
  ],
  'swap-pane': ['DU', given => ['swap-pane', sideOf(given) ?? noTarget('{marked}')]],
  'break-pane': ['n:', ({flags}) => ['break-pane', ...option('--name', flags['n'])]],
  'kill-pane': plain('close --yes'),
  'display-panes': plain('show-panes', 'bd:'),

  'select-window': [
    'lnpt:',
    ({flags: {l, n, p, t}}, translating) => [
      'select-tab',
      l ? '--last' : n ? '--next' : p ? '--previous' : tabTarget(t, translating),
    ],
  ],
  'next-window': plain('select-tab --next'),
  'previous-window': plain('select-tab --previous'),
  'last-window': plain('select-tab --last'),
  'swap-window': ['dt:', moveTab],
  'move-window': ['t:', moveTab],
  'rename-window': renaming('rename-tab'),
  'kill-window': plain('close-tab --yes'),
  'next-layout': plain('arrange'),
  'select-layout': [
    'n',
    ({flags, operands: [layout]}) => {
      if (flags['n']) return ['arrange'];
      const [way, other] = ARRANGEMENTS.filter(each => each.startsWith(textOf(layout)));
      if (!way || other) throw new Skip('Reprise has no such layout');
      return ['arrange', way];
    },
  ],
  'rotate-window': ['DU', ({flags}) => ['rotate', flags['D'] && '--down']],

  'choose-tree': [
    'GNsZwF:O:',
    ({flags, operands}) => {
      if (operands.length > 0) throw new Skip('the list of tabs can only go to the one chosen');
      return ['tree', flags['s'] && '--workspaces'];
    },
  ],
  'switch-client': ['l', ({flags}) => [flags['l'] ? 'last-project' : noTarget()]],
  'rename-session': renaming('rename-workspace'),
  'detach-client': plain('detach'),
  'kill-session': plain('stop'),
  'kill-server': plain('kill-server'),

  'send-keys': [
    'l',
    given => ['send-keys', given.flags['l'] && '--literal', ...operands(given.operands.map(textOf))],
  ],
  'send-prefix': ['2', ({flags}) => ['send-prefix', flags['2'] && '--second']],
  'copy-mode': ['eu', ({flags}) => ['copy-mode', flags['u'] && '--up']],
  'paste-buffer': plain('paste', 'p'),
  'clear-history': plain('clear-history', 'H'),

  'refresh-client': plain('redraw', 'S'),
  'list-keys': plain('keys', 'N'),
  'show-messages': plain('show-messages'),
  'customize-mode': plain('settings', 'Z'),
  'source-file': [
    'q',
    (given, {usualFiles}) => {
      const file = plainText(given.operands[0]);
      const isUsual = usualFiles.some(usual => file === usual || file === abbreviateHome(usual));
      return ['import-tmux', ...(isUsual ? [] : operands([file]))];
    },
  ],
};
