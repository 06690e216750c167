import test from 'ava';
import fc from 'fast-check';
import {drawBar} from '../../dist/client/ui/bar.js';
import {Notices} from '../../dist/client/ui/notices.js';
import {widthOf} from '../../dist/client/ui/text.js';
import {themeOf} from '../../dist/client/ui/theme.js';
import {defaultSettings} from '../../dist/settings/table.js';

const KEYS = {help: 'C-b ?', pickAgent: 'C-b a'};
const SHELL = {id: '%1', name: 'bash', title: '', status: 'unknown'};
const AGENT = {...SHELL, name: 'claude', icon: '✳', status: 'working', context: '62%', title: 'Add a retry'};

/** The rows that `draw` fills, as text. Nothing may be drawn beyond them. */
function drawn(size, draw) {
  const cells = Array.from({length: size.rows}, () => Array(size.cols).fill(' '));
  const text = (x, y, string) => {
    for (const character of string) {
      if (x + widthOf(character) > size.cols || x < 0) throw new Error(`"${string}" leaves the screen`);
      cells[y].splice(x, widthOf(character), character, ...Array(widthOf(character) - 1).fill(''));
      x += widthOf(character);
    }
    return x;
  };
  const surface = {chrome: {size, text, fill() {}}, theme: themeOf(defaultSettings()), hotspots: []};
  draw(surface);
  return {lines: cells.map(row => row.join('').trimEnd()), hotspots: surface.hotspots};
}

function bar(cols, names, {pane = SHELL, keys = KEYS, ...state} = {}) {
  const tabs = names.map(name => ({name, status: 'unknown'}));
  const whole = {title: 'shop', tabs, activeTab: 0, panes: [pane], elsewhere: [], ...state};
  const {lines, hotspots} = drawn({cols, rows: 1}, surface => drawBar(surface, whole, keys));
  return {text: lines[0], clicks: hotspots.map(({click = []}) => click.join(' '))};
}

const LONG = ['authentication-rewrite', 'web', 'a-very-long-branch-name-for-the-uploader-retry'];

test('names are whole while there is room, hints go first, and then the longest name is cut', t => {
  t.regex(
    bar(200, LONG).text,
    /^ shop {2}1 auth\S+rewrite {2}2 web {2}3 a-very\S+retry +bash │ C-b \? help$/,
  );
  t.is(bar(80, LONG).text, ' shop  1 authentication-rewrite  2 web  3 a-very-long-branch-name-for-the-uplo…');
  t.is(bar(56, LONG).text, ' shop  1 authentication-re…  2 web  3 a-very-long-bran…');
  const offering = {agentsToOffer: ['claude', 'codex']};
  t.regex(bar(80, ['web'], offering).text, /bash │ C-b a claude, codex · C-b \? help$/);
  t.regex(bar(92, LONG, offering).text, /retry$/);
  t.regex(bar(80, ['web'], {title: 'a-project-whose-name-is-rather-long'}).text, /rather-long {2}1 web/);
});

test('at any width, a name is cut only if the bar is full, and the active tab is in view', t => {
  const name = fc.stringMatching(/^[a-z]{1,50}$/);
  const tabs = fc.array(name, {minLength: 1, maxLength: 14});
  fc.assert(
    fc.property(fc.integer({min: 40, max: 220}), tabs, fc.nat(), (cols, names, at) => {
      const activeTab = at % names.length;
      const {text} = bar(cols, names, {activeTab, pane: AGENT});
      t.true(text.includes(` ${activeTab + 1} ${names[activeTab].slice(0, 15)}`), text);
      if (/ \d+ [a-z]+…/.test(text)) t.true(text.length >= cols - 1 && !text.includes('help'), text);
    }),
    {seed: 19, numRuns: 300},
  );
});

test("a lone pane's label gives up its name before its status, and never its badge or its tags", t => {
  const names = ['authentication-rewrite', 'web', 'uploader-retry'];
  t.regex(bar(200, names, {pane: AGENT}).text, /✳ claude · ● working · 62% · Add a retry │ C-b \? help$/);
  t.regex(bar(80, names, {pane: AGENT}).text, /uploader-retry +● working · 62%$/);
  const pane = {...AGENT, badge: {label: 'Resumed'}, tags: ['1 held: turn failed']};
  t.regex(bar(80, LONG, {pane}).text, /3 a-very\S*… +Resumed · 1 held: turn failed$/);
  t.regex(bar(80, ['名前'.repeat(30), 'web'], {pane}).text, /名前.*… +2 web +Resumed · 1 held: turn failed$/);
});

test('tabs and arrows are numbered from baseIndex, and the held prefix shifts nothing', t => {
  const {text, clicks} = bar(80, ['web', 'api'], {baseIndex: 0});
  t.regex(text, /^ shop {2}0 web {2}1 api /);
  t.deepEqual(clicks.slice(1, 3), ['select-tab 0', 'select-tab 1']);
  const many = bar(40, Array(12).fill('shell'), {baseIndex: 0, activeTab: 6});
  t.regex(many.text, /‹ +5 shell {2}6 shell {2}7 shell ›$/);
  t.deepEqual(
    many.clicks.slice(1),
    [4, 5, 6, 7, 8].map(number => `select-tab ${number}`),
  );
  const held = bar(80, LONG, {keys: {...KEYS, held: 'C-b'}}).text;
  t.is(held, `${bar(80, LONG).text.slice(0, 73)} C-b …`);
});

test("a notice takes the bar's row wherever the cursor is, unless the bar is needed", t => {
  const notices = new Notices(() => {});
  t.teardown(() => notices.clear());
  const rows = options => drawn({cols: 20, rows: 5}, surface => notices.draw(surface, options)).lines;
  notices.add('At the launch');
  t.deepEqual(rows({atTop: false}), ['', '', '', ' At the launch', '']);
  notices.clear();
  notices.add('No such tab');
  for (const atTop of [false, true]) t.deepEqual(rows({atTop}), ['', '', '', '', ' No such tab']);
  t.deepEqual(rows({atTop: true, isBarInUse: true}), ['', '', '', ' No such tab', '']);
  notices.clear();
  notices.add('A long one is there to be read');
  t.deepEqual(rows({atTop: true}), ['', '', '', ' A long one is', ' there to be read']);
  notices.clear();
  notices.tip = 'Of a badge';
  t.deepEqual(rows({atTop: false}), ['', '', '', ' Of a badge', '']);
  t.deepEqual(
    notices.past.map(line => line.replace(/^\d\d:\d\d {2}/, '')),
    ['At the launch', 'No such tab', 'A long one is there to be read'],
  );
});
