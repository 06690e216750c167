import {existsSync} from 'node:fs';
import {hostname} from 'node:os';
import {join} from 'node:path';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {imported} from './importing.js';

const conf = (text, ...values) => String.raw(text, ...values).replace(/^\n/, '');

const TRANSLATED = [
  ['split-window -h -c "#{pane_current_path}"', 'split --right'],
  [
    "splitw -fvbp 30 -c'/srv' 'make; read'",
    "split --down --before --full --size 30% --cwd /srv -- sh -c 'make; read'",
  ],
  ['new-window -c "#{pane_current_path}"', 'new-tab --here'],
  ['neww -dn top "htop -d 5"', 'new-tab --name top --detached -- htop -d 5'],
  ['select-pane -t :.+', 'select-pane --next'],
  ['selectp -t.-', 'select-pane --previous'],
  ["select-pane -t '{up-of}'", 'select-pane --up'],
  ['resize-p -L 5', 'resize-pane --left 5'],
  ['resizep -Z', 'zoom'],
  ['swap-window -t -1\\; select-window -t -1', 'move-tab --left'],
  ['swap-window -d -t +1', 'move-tab --right'],
  ['select-window -t :=1', 'select-tab 1'],
  ['select-window -t :-', 'select-tab --previous'],
  ['last', 'select-tab --last'],
  ['kill-pane', 'close --yes'],
  ['confirm-before -p "kill #P? (y/n)" kill-pane', 'close'],
  ['confirm { killw }', 'close-tab'],
  [`command-prompt -I "#W" "rename-window -- '%%'"`, 'rename-tab'],
  ['command-prompt { rename-session "%%" }', 'rename-workspace'],
  [`command-prompt -p name "new-window -n '%%'"`, 'new-tab ; rename-tab'],
  [
    'display-popup -d "#{pane_current_path}" -w 90% -h 30 -E "lazygit"',
    'popup --width 90% --height 30 -- lazygit',
  ],
  ['popup -E "git log | less"', "popup --shell 'git log | less'"],
  ['switch-client -l', 'last-project'],
  ['choose-session', 'tree --workspaces'],
  ["send-keys -- -x '\\;' Enter", "send-keys -- -x ';' Enter"],
  ["'send C-l ; clearhist'", 'send-keys C-l ; clear-history'],
  ['{\n  split-window -h # wide\n  select-layout tile\n}', 'split --right ; arrange tiled'],
  ['send-prefix', 'send-prefix'],
  ['copy-mode -u', 'copy-mode --up'],
  ['source-file ~/.tmux.conf \\; display "Reloaded!"', 'import-tmux'],
  ['run "tmux select-pane -L"', 'select-pane --left'],
  ['set -g mouse off', 'set mouse off'],
];

test("tmux's commands become Reprise's", t => {
  const home = scratchFolder(t);
  for (const [command, line] of TRANSLATED) {
    const {after, skipped} = imported(home, `bind -N "a note" F5 ${command}`);
    t.deepEqual([after.keys, skipped], [{F5: line}, []], command);
  }
});

test('each line that is skipped has its number and its reason, and costs no other', t => {
  const home = scratchFolder(t);
  const ran = join(home, 'ran');
  const lines = [
    [`run-shell "touch ${ran}"`, 'it runs a shell command'],
    [`if-shell "touch ${ran}" "set -g prefix C-x"`, 'its condition would have to be run'],
    [`bind a new-window -n "#(touch ${ran})"`, "it uses one of tmux's formats"],
    ['bind a split-window \\; clock-mode', 'Reprise has nothing for clock-mode'],
    ['bind a kill-pane -a', 'Reprise has nothing for kill-pane -a'],
    ['bind a kill-window -t 2', 'Reprise has nothing for kill-window -t'],
    ['bind a confirm kill-server', 'Reprise would not ask first'],
    ['bind a neww tmux-sessions', 'the program that it starts is for tmux'],
    ['bind a select-pane -t 2', 'Reprise has nothing for the target "2"'],
    ['bind a sel -L', `"sel" could be several of tmux's commands`],
    ['bind -n WheelUpPane copy-mode', 'the mouse has no bindings'],
    ['bind KP5 copy-mode', 'Reprise has no key "KP5"'],
    ['bind -T mine a copy-mode', 'Reprise has no further key tables'],
    ['bind -T copy-mode-vi x send -X cancel', "copy mode's keys cannot be changed"],
    ['set -g base-index 2', 'Reprise takes 0 or 1 for it'],
    ['set -g default-command "exec wrapper -l zsh"', 'it is more than the name of a shell'],
    ['set -g default-shell /nowhere/zsh', 'there is no program /nowhere/zsh'],
    ['source missing.conf', 'there is no file missing.conf'],
    ['source ~/.tmux.conf', 'that file is already being read'],
    ['constructor', 'tmux has no command "constructor"'],
    ['}', 'a } closes nothing'],
    ['%endif', 'no %if comes before it'],
    ["bind a send 'open", 'a quote is left open'],
  ];
  const {changes, skipped} = imported(home, [...lines.map(([line]) => line), 'bind e next'].join('\n'));
  t.deepEqual(
    skipped,
    lines.map(([, reason], index) => `${index + 1}: ${reason}`),
  );
  t.like(changes, [{name: 'keys', key: 'e', value: 'select-tab --next'}]);
  t.deepEqual([changes.length, existsSync(ran)], [1, false]);
});

const USUAL = conf`
# Mine
set-option -g prefix ^A ; set -g prefix2 c-space
unbind C-b
bind C-a send-prefix
setw -gq mode-keys vi
set -g mouse off
set -g base-index 0
set -g default-shell /bin/sh
set -s copy-command 'xsel -i'
unbind '"'
unbind v
bind h \
  select-pane -L
bind -r l next-window
bind Left select-pane -L
bind -nr m-LEFT previous-window
bind -T root F2 last-pane
bind -Tprefix \; last-window
bind \ split-window -h
bind { swap-pane -D
bind c new-window
bind -n F3 last-pane
unbind -n F3
bind -T copy-mode-vi v send -X begin-selection
`;

test('the prefix, the tables, unbinds and options are taken, and a second import changes nothing', t => {
  const home = scratchFolder(t);
  const {after, skipped, preview} = imported(home, USUAL, {settings: {keys: {l: 'zoom', e: 'zoom'}}});
  t.deepEqual(skipped, []);
  t.like(after, {prefix: 'C-a', prefix2: 'C-Space', mouse: false, baseIndex: 0, shell: '/bin/sh -l'});
  t.like(after, {'copyMode.keys': 'vi', 'copyMode.command': 'xsel -i'});
  t.deepEqual(
    [after.keys, after.repeatKeys, after.rootKeys],
    [
      {
        e: 'zoom',
        '"': null,
        h: 'select-pane --left',
        Left: 'select-pane --left',
        ';': 'select-tab --last',
        '\\': 'split --right',
        '{': 'swap-pane --down',
      },
      {l: 'select-tab --next'},
      {'M-Left': 'select-tab --previous', F2: 'select-pane --last'},
    ],
  );
  t.regex(preview.join('\n'), /\n {2}h .* now C-a :history\n/);
  t.deepEqual(imported(home, USUAL, {settings: after}).changes, []);
  const asSaved = Buffer.concat([
    Buffer.from(`\ufeff${USUAL.replaceAll('\n', '\r\n')}`),
    Buffer.from('# café', 'latin1'),
  ]);
  t.deepEqual(imported(home, asSaved).changes, imported(home, USUAL).changes);
});

test("unbind -a takes tmux's keys away and leaves Reprise's own, and says how to get the prompt back", t => {
  const {after, preview} = imported(scratchFolder(t), 'bind e last\nunbind -a\nbind c neww\nbind n prev');
  t.like(after.keys, {d: null, 1: null, 'C-b': null, n: 'select-tab --previous'});
  t.like(after.keys, {a: undefined, g: undefined, c: undefined, e: undefined});
  t.regex(preview.join('\n'), /now reprise set keys KEY 'prompt'/);
});

test("a window's number counts from tmux's 0 unless the file says otherwise", t => {
  const home = scratchFolder(t);
  t.is(imported(home, 'bind -n M-1 selectw -t 1').after.baseIndex, 0);
  t.is(imported(home, 'bind -n M-1 selectw -t 1\nset -g base-index 1').after.baseIndex, 1);
  t.is(imported(home, 'bind -n M-1 next').after.baseIndex, 1);
});

test('sourced files are read in order, and conditions that need no program are decided', t => {
  const text = conf`
%hidden KEYS=keys.d
source -q ~/none.conf "$HOME/$KEYS/*.conf"
source-file -F keys.d/3.ini "#{d:current_file}/own.conf"
if '[ -f ~/local.conf ]' 'source local.conf'
%if #{==:#{host},${hostname()}}
bind F5 last
%elif 1
bind F6 last
%endif
%if "#{&&:#{>=:#{version},3.2},#{SSH_TTY}}"
KEYS=other
%else
bind F7 send $KEYS
%endif
%if #{client_width}
bind F8 last
%else
bind F9 last
%endif
set -s command-alias[9] grow='resize-pane -U'
bind F10 grow 3
`;
  const files = {
    'keys.d/1.conf': 'bind F1 send one\nbind F2 send one',
    'keys.d/2.conf': 'bind F2 send two\nclock-mode',
    'keys.d/.hidden.conf': 'bind F11 last',
    'keys.d/3.ini': 'bind F3 send other',
    'own.conf': 'bind F3 send own',
    'local.conf': 'bind F4 send local',
  };
  const {after, skipped, preview} = imported(scratchFolder(t), text, {files});
  t.deepEqual(after.keys, {
    ...{F1: 'send-keys one', F2: 'send-keys two', F3: 'send-keys own', F4: 'send-keys local'},
    ...{F5: 'select-tab --last', F7: 'send-keys keys.d', F10: 'resize-pane --up 3'},
  });
  t.deepEqual(
    skipped.map(each => parseInt(each)),
    [2, 8, 16, 18],
  );
  t.regex(preview.at(-4), /keys\.d\/2\.conf:2: clock-mode \(clock-mode is no key or setting\)$/);
});

const moving = (pattern, key, side) => `if-program '${pattern}' 'send-keys ${key}' 'select-pane --${side}'`;

test("vim-tmux-navigator's lines are understood in each of their forms", t => {
  const home = scratchFolder(t);
  const byPs = conf`
names='(\S+/)?(n?vim|hx)'
is_vim="ps -o state= -o comm= -t '#{pane_tty}' \
    | grep -iqE '^[^TXZ ]+ +${'${names}'}$'"
`;
  for (const [text, line] of [
    [
      `${byPs}bind -n C-h if-shell "$is_vim" 'send-keys C-h' 'select-pane -L'`,
      moving('(n?vim|hx)', 'C-h', 'left'),
    ],
    [
      `${byPs}bind -n C-h if "$is_vim" { send C-h } { if -F '#{pane_at_left}' {} { selectp -L } }`,
      moving('(n?vim|hx)', 'C-h', 'left --no-wrap'),
    ],
    [
      conf`bind -n C-h if 'echo "#{pane_current_command}" | grep -iqE "(^|\/)g?vim$"' "send C-h" "selectp -L"`,
      moving('g?vim', 'C-h', 'left'),
    ],
    [
      `bind -n C-h run "(tmux display -p '#{pane_current_command}' | grep -iq vim && tmux send-keys C-h) || tmux select-pane -L"`,
      moving('.*(vim).*', 'C-h', 'left'),
    ],
  ]) {
    const {after, skipped} = imported(home, `${text}\nbind -T copy-mode-vi C-h select-pane -L`);
    t.deepEqual([after.rootKeys, skipped], [{'C-h': line}, []], text);
  }
  const byVersion = conf`
tmux_version='$(tmux -V)'
if -b '[ "$(echo "$tmux_version >= 3.0" | bc)" = 1 ]' \
  "bind -n 'C-\\' if \"$is_vim\" 'send-keys C-\\\\' 'select-pane -l'"
if -b '[ "$(echo "$tmux_version < 3.0" | bc)" = 1 ]' "bind -n 'C-\\' next"
`;
  t.regex(imported(home, byPs + byVersion).after.rootKeys['C-\\'], /^if-program '\(n\?vim\|hx\)' .*--last'$/);
});

test('the plugin binds its keys where it is loaded, by its options', t => {
  const text = conf`
bind -n C-h next
set -g @plugin 'christoomey/vim-tmux-navigator'
set -g @vim_navigator_mapping_left "C-Left C-h"
set -g @vim_navigator_mapping_prev ""
set -g @vim_navigator_pattern 'vim|ssh'
run '~/.tmux/plugins/tpm/tpm'
unbind -n C-k
`;
  const {after} = imported(scratchFolder(t), text);
  t.deepEqual(Object.keys(after.rootKeys), ['C-h', 'C-Left', 'C-j', 'C-l']);
  t.is(after.rootKeys['C-h'], moving('vim|ssh', 'C-h', 'left'));
  t.deepEqual(after.keys, {'C-l': 'send-keys C-l'});
});

test('a file that feeds on itself ends with a reason', t => {
  const home = scratchFolder(t);
  for (const [text, reason] of [
    [`a=aaaaaaaa\n${'a=$a$a\n'.repeat(40)}`, /too long/],
    [`x='if -F 1 "$x"'\nif -F 1 "$x"`, /nested too deeply/],
    [`set -s command-alias[9] 'x=if -F 1 "x;x;x"'\nx`, /nested too deeply/],
    [`bind a ${'{ '.repeat(10_000)}`, /never closed/],
  ])
    t.regex(imported(home, text).skipped[0], reason);
  t.throws(() => imported(home, Buffer.from('bind a last', 'utf16le')), {message: /save it as UTF-8$/});
});
