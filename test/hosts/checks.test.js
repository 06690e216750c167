import {existsSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {PassThrough} from 'node:stream';
import test from 'ava';
import fc from 'fast-check';
import {parse, ValiError} from 'valibot';
import {JOIN, LINK, STYLE, WIDE} from '../../dist/base/styled-text.js';
import {HostRequests} from '../../dist/client/hosts/requests.js';
import {Screen} from '../../dist/client/ui/screen.js';
import {ServerView} from '../../dist/client/ui/server-view.js';
import {Backoff} from '../../dist/hosts/backoff.js';
import {CheckedCommands} from '../../dist/hosts/checks/commands.js';
import {parseFromRelay} from '../../dist/hosts/checks/messages.js';
import {resultSchema} from '../../dist/hosts/checks/results.js';
import {safeOutput, safeRow} from '../../dist/hosts/checks/terminal-text.js';
import {Unreachable} from '../../dist/hosts/failures.js';
import {installScript, RELAY_SCRIPT, SURVEY_SCRIPT} from '../../dist/hosts/scripts.js';
import {Channel} from '../../dist/protocol/channel.js';
import {parseCommand} from '../../dist/protocol/parse-command.js';
import {defaultSettings} from '../../dist/settings/table.js';
import {scratchFolder} from '../support/scratch-folder.js';
import {changed, changes, ESCAPES, strangeSequences} from './hostile.js';

const pane = (id, x) => ({
  id,
  rect: {x, y: 1, cols: 19, rows: 8},
  icon: '*',
  name: 'claude',
  title: 'a task',
  tags: ['tag'],
  status: 'blocked',
  badge: {label: 'resumed', detail: 'why'},
  context: '12%',
  git: {branch: 'main', lines: {added: 1, removed: 2}},
  copy: {position: '1/2', prompt: {label: '/', text: 'x'}, notFound: 'x', notice: 'x'},
});
const ROW = `a${STYLE}1;38:2::1:2:3mb日${WIDE}e${JOIN}\u0301${LINK}https://example.com/é${LINK}c${STYLE}m${LINK}${LINK}`;
const FRAME = {
  type: 'frame',
  state: {
    title: 'shop',
    address: {project: '/shop', name: 'main'},
    size: {cols: 40, rows: 9},
    tabs: [{name: 'one', icon: 'x', status: 'done', unseen: true, zoomed: false}],
    activeTab: 0,
    baseIndex: 1,
    panes: [pane('%1', 0), pane('%2', 20)],
    focus: '%1',
    sidebar: 0,
    popup: {id: '%p1', title: 'htop', rect: {x: 5, y: 3, cols: 9, rows: 2}, ended: 'failed'},
    elsewhere: [{status: 'blocked', count: 1}],
    agentsToOffer: ['claude'],
  },
  rows: {
    '%1': {0: ROW, 1: 'x', 2: 'x', 3: 'x', 4: 'x', 5: 'x'},
    '%2': {0: 'y', 1: 'y', 2: 'y'},
    '%p1': {0: 'z'},
  },
  cursor: {x: 1, y: 1, visible: true, shape: 2},
};

function parsed(message) {
  try {
    return parseFromRelay(message);
  } catch (error) {
    if (error instanceof ValiError) return undefined;
    throw error;
  }
}

test("a real frame passes as it is, but for links that would open this machine's files", t => {
  t.deepEqual(parseFromRelay(FRAME), FRAME);
  t.is(safeRow(`${LINK}file:///etc/passwd${LINK}x${LINK}${LINK}`), `${LINK}${LINK}x${LINK}${LINK}`);
});

test('any frame is refused, or drawn with no sequence of its own making', t => {
  let drawn = 0;
  let written = '';
  const write = text => (written += text);
  const screen = new Screen({
    size: {cols: 40, rows: 10},
    write,
    setMouse() {},
    setTitle: title => write(`\x1b]2;${title}\x07`),
  });
  const view = new ServerView('box');
  screen.showViews({view, preview: view});
  screen.applySettings({...defaultSettings(), 'colors.depth': '16'});
  const property = fc.property(changes, given => {
    const frame = parsed(changed(FRAME, given));
    if (!frame) return;
    [written, drawn] = ['', drawn + 1];
    screen.showFrame(view, frame);
    t.deepEqual(strangeSequences(written), []);
  });
  fc.assert(property, {seed: 20, numRuns: 3000});
  t.true(drawn > 100, `${drawn} were drawn`);
});

const MESSAGES = [
  {type: 'output', id: 1, text: 'text'},
  {type: 'result', id: 2, value: [{name: 'pair', source: 'preset', path: '/x'}]},
  {type: 'done', id: 1, error: {message: 'no', exitCode: 1}},
  {type: 'notice', text: 'x', progress: true},
  {type: 'notify', text: 'x'},
  {type: 'detached', reason: 'x'},
  {type: 'restart', state: 'begun', build: {node: '/owned', client: '/owned', server: '/owned'}},
  {
    type: 'settings',
    settings: {'copyMode.command': 'owned', keys: {x: 'owned'}, 'colors.accent': 'owned'},
    agents: ['a'],
  },
  {type: 'request', id: 1, request: {kind: 'text', label: 'x', initial: 'x'}},
];

test('any other message is refused, or passed on with no control character and nothing to run', t => {
  const property = fc.property(fc.constantFrom(...MESSAGES), changes, (message, given) => {
    const passed = [];
    const commands = new CheckedCommands('box', {message: each => passed.push(each)});
    commands.sending({type: 'command', id: 1, words: ['list']});
    commands.sending({type: 'command', id: 2, words: ['layouts'], typed: true});
    commands.receive({type: 'hello'});
    const checked = parsed(changed(message, given));
    if (checked) commands.receive(checked);
    for (const {type, settings, build, value, ...texts} of passed.slice(1)) {
      t.notRegex(JSON.stringify(texts), /\\u00[01]|[\x7f-\x9f]/);
      t.notRegex(JSON.stringify({settings, build}), /owned/);
      t.true(type !== 'result' || value.every(({name}) => !name.includes('/')));
    }
  });
  fc.assert(property, {seed: 20, numRuns: 3000});
});

test('any bytes either give whole messages or close the channel', t => {
  const piece = fc.oneof(
    fc.constantFrom('\n', '=', '{"type":', '"bell"}', '"ping"', '}', '['.repeat(50)),
    fc.string({unit: 'binary'}),
  );
  const property = fc.property(fc.array(piece, {maxLength: 12}), pieces => {
    const stream = new PassThrough();
    const message = ({type}) => t.true(['bell', 'ping', 'text'].includes(type));
    new Channel(stream, {message, closed() {}}, {parse: parseFromRelay, maxBytes: 100, skipsNoise: true});
    for (const each of [...pieces, 'x'.repeat(101)]) stream.emit('data', Buffer.from(each));
    t.true(stream.destroyed);
  });
  fc.assert(property, {seed: 20, numRuns: 1000});
});

test("a command's output keeps its diff colours and its JSON, and nothing else that a terminal acts on", t => {
  const diff = '\x1b[32m+a\tb\r\x1b[m\n-c\r\n';
  t.is(safeOutput(diff, {colors: true, isJson: false}), diff);
  t.is(safeOutput(diff, {colors: false, isJson: false}).replaceAll('\r', ''), '+a\tb\n-c\n');
  t.deepEqual(JSON.parse(safeOutput(JSON.stringify(ESCAPES), {colors: true, isJson: true})), ESCAPES);
  t.notRegex(safeOutput(`${ESCAPES.join('')}\rover`, {colors: true, isJson: false}), /\p{Cc}/u);
});

test('a command lets its host have the one file that it names, once, and only while it runs', async t => {
  const folder = scratchFolder(t);
  const [named, other] = ['named', 'other'].map(name => join(folder, name));
  const requests = new HostRequests('box', {});
  const refusal = request => t.throwsAsync(requests.answer(request), {message: /^box asked for /});
  await requests.during(parseCommand(['export', 'id', named]), async () => {
    await refusal({kind: 'read-file'});
    t.is(await requests.answer({kind: 'write-file', path: other, text: 'record'}), named);
    await refusal({kind: 'write-file', text: 'again'});
  });
  t.deepEqual([readFileSync(named, 'utf8'), existsSync(other)], ['record', false]);
  writeFileSync(other, 'secret');
  await requests.during(parseCommand(['import', named]), async () =>
    t.is(await requests.answer({kind: 'read-file', path: other}), 'record'),
  );
  for (const words of [['import', `box:${other}`], ['import-tmux'], ['attach', '--layout', 'pair']])
    await requests.during(parseCommand(words), () => refusal({kind: 'read-file'}));
  await requests.during(parseCommand(['canvas', 'note', 'c', 'text']), () =>
    refusal({kind: 'edit', text: ''}),
  );
  await requests.during(parseCommand(['import', named]), async () => {});
  await refusal({kind: 'read-file'});
  for (const target of ['/etc/passwd', 'file:///x', 'vscode://x', '--help'])
    await requests.during(parseCommand(['canvas', 'visit', 'c', 'n1']), () =>
      t.throwsAsync(requests.answer({kind: 'visit', target}), {message: /only a web address/}),
    );
});

test('the scripts hold nothing that a login shell would read within single quotes', t => {
  for (const script of [RELAY_SCRIPT, SURVEY_SCRIPT, installScript('login')])
    t.regex(script, /^\/bin\/sh -c '[^'\\!\n]+'$/);
});

test('waits double up to 15 s, begin anew after a steady link, and are long after a refused login', t => {
  const [backoff, down] = [new Backoff(), new Unreachable('box', 'Connection refused')];
  t.deepEqual(
    Array.from({length: 8}, () => backoff.failed(down, 0)),
    [250, 500, 1000, 2000, 4000, 8000, 15_000, 15_000],
  );
  backoff.connected(0);
  t.is(backoff.failed(down, 1000), 15_000);
  backoff.connected(0);
  t.is(backoff.failed(down, 11_000), 250);
  // The first refusal came without the shared connection, which may yet let it in.
  const refused = new Unreachable('box', 'me@box: Permission denied (password).');
  t.deepEqual([backoff.failed(refused), backoff.failed(refused)], [500, 300_000]);
});

test('what this machine keeps of a host is bounded in all, and not only in each part', t => {
  const huge = {...FRAME.state.panes[0], rect: {x: 0, y: 0, cols: 9000, rows: 9000}};
  t.is(parsed({...FRAME, state: {...FRAME.state, panes: [huge]}}), undefined);
  t.is(parsed({...FRAME, rows: {'%1': Array.from({length: 9}, () => 'x'.repeat(1e6))}}), undefined);
  const view = new ServerView('box');
  view.take(parsed({...FRAME, rows: {'%1': {0: 'x'.repeat(1000), 9999: 'x'}}}));
  t.deepEqual(
    view.rowsOf('%1').map(({length}) => length),
    [19],
  );
  const long = 'x'.repeat(16_000);
  const event = {
    time: '2026-01-31T17:05:00Z',
    event: 'status',
    pane: '%1',
    host: null,
    project: long,
    workspace: long,
    tab: long,
    agent: long,
    task: long,
    detail: long,
  };
  t.true(JSON.stringify(parse(resultSchema('events'), [event])).length < 3000);
});
