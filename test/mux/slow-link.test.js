import {Viewer} from '../../dist/mux/view/viewer.js';
import {muxInProcess} from '../support/mux-in-process.js';
import test from '../support/serial.js';

/** A client at the end of a link that takes `tripMs` there and back, and carries `bytesPerMs`. */
async function linked(t, {tripMs, bytesPerMs = Infinity}) {
  const {mux, clock, workspace, open} = await muxInProcess(t);
  const pane = await open({kind: 'script', argv: ['sleep 100']});
  const link = {
    isStalled: false,
    held: [],
    freeAt: 0,
    inFlight: 0,
    mostInFlight: 0,
    frames: 0,
    rows: {},
    notices: [],
    typed: [],
  };
  const arrive = message => {
    Object.assign(link.rows, message.rows?.[pane.id]);
    link.frames += Number(message.type === 'frame');
    link.inFlight--;
    if (!message.isEcho) viewer.frames.drawn();
  };
  const send = message => {
    if (!['frame', 'ping'].includes(message.type)) return;
    link.mostInFlight = Math.max(link.mostInFlight, ++link.inFlight);
    link.freeAt = Math.max(link.freeAt, clock.now()) + JSON.stringify(message).length / bytesPerMs;
    clock.after(link.freeAt - clock.now() + tripMs, () =>
      link.isStalled ? link.held.push(() => arrive(message)) : arrive(message),
    );
  };
  const client = {
    caller: {env: {}, remote: {host: 'box'}, size: {cols: 200, rows: 50}},
    send,
    notice: text => link.notices.push(text),
  };
  const viewer = new Viewer(client, workspace);
  t.teardown(() => viewer.detach(''));
  pane.input.text = text => link.typed.push(text);
  pane.input.key = ({name}) => link.typed.push(name);
  await mux.store.saved();
  await clock.advance(3000);
  const print = text => pane.print(Buffer.from(text));
  const keepPrinting = async (ms, textAt) => {
    for (let at = 0; at < ms; at += 10) {
      print(textAt(at));
      await clock.advance(10);
    }
  };
  const type = text => viewer.receive({type: 'text', text});
  return {clock, pane, viewer, link, print, keepPrinting, type};
}

test('a round trip of 150 ms still shows most of 60 frames a second, and a local client has one in flight', async t => {
  const far = await linked(t, {tripMs: 150});
  far.link.frames = 0;
  await far.keepPrinting(1150, at => `\r${at}`);
  t.true(far.link.frames >= 45 && far.link.mostInFlight <= 12, `${far.link.frames} frames`);
  const near = await linked(t, {tripMs: 1});
  await near.keepPrinting(500, at => `\r${at}`);
  t.is(near.link.mostInFlight, 1);
});

for (const [bytesPerMs, mostMs] of [
  [125, 400],
  [12.5, 1800],
])
  test(`at ${bytesPerMs} KB/s a flood does not queue up in the link, and the last screen follows it`, async t => {
    const {clock, link, print, keepPrinting} = await linked(t, {tripMs: 150, bytesPerMs});
    await keepPrinting(4000, at => `${String(at).repeat(190).slice(0, 190)}\r\n`.repeat(50));
    print('\x1b[2J\x1b[Hthe end');
    await clock.advance(mostMs);
    t.like(link.rows, {0: 'the end', 1: ''});
  });

test('after a stall, keys are delivered to a screen that is as the user saw it, or that only changed briefly before', async t => {
  const {clock, link, print, type} = await linked(t, {tripMs: 20});
  link.isStalled = true;
  await clock.advance(8000);
  type('still');
  link.isStalled = false;
  for (const arrive of link.held.splice(0)) arrive();
  await clock.advance(1000);
  link.isStalled = true;
  print('a spinner');
  await clock.advance(2000);
  type('hiccup');
  t.deepEqual(link.typed, ['still', 'hiccup']);
});

test('after a long stall they are dropped if the screen has changed, with the rest of their line, but not Ctrl-C', async t => {
  const {clock, viewer, link, print, type} = await linked(t, {tripMs: 20});
  link.isStalled = true;
  await clock.advance(5000);
  print('Remove everything? [y/N]');
  type('y');
  viewer.receive({type: 'key', key: {name: 'c', mods: 4}});
  link.isStalled = false;
  for (const arrive of link.held.splice(0)) arrive();
  await clock.advance(200);
  type('es');
  await clock.advance(700);
  type('no');
  t.deepEqual(link.typed, ['c', 'no']);
  t.regex(link.notices[0], /^Keys were not sent/);
});

test('nobody is taken to be watching once the link has been silent for 10 s', async t => {
  const {clock, pane, link} = await linked(t, {tripMs: 20});
  link.isStalled = true;
  await clock.advance(9000);
  t.true(pane.attention.isWatched);
  await clock.advance(2500);
  t.false(pane.attention.isWatched);
  link.isStalled = false;
  for (const arrive of link.held.splice(0)) arrive();
  await clock.advance(1000);
  t.true(pane.attention.isWatched);
});

test('typing into a flood neither fills the link nor loses a key', async t => {
  const {clock, link, print, type} = await linked(t, {tripMs: 150, bytesPerMs: 125});
  for (let key = 0; key < 130; key++) {
    type('k');
    for (let part = 0; part < 3; part++) {
      print(`${`${key}.${part}`.repeat(64).slice(0, 190)}\r\n`.repeat(50));
      await clock.advance(20);
    }
  }
  t.is(link.typed.length, 130);
  t.true(link.freeAt - clock.now() < 300);
});

test('the time that a large paste takes to arrive does not make it late', async t => {
  const {clock, pane, viewer, link, print, type} = await linked(t, {tripMs: 150});
  pane.input.paste = ({length}) => link.typed.push(length);
  link.isStalled = true;
  print('a spinner');
  await clock.advance(6000);
  viewer.receive({type: 'paste', base64: Buffer.alloc(600_000).toString('base64')});
  type('after');
  t.deepEqual(link.typed, [600_000, 'after']);
});

test('however long a round trip seems, a key that is a second late does not answer an unseen question', async t => {
  const {clock, pane, link, print, type} = await linked(t, {tripMs: 700});
  link.isStalled = true;
  await clock.advance(100);
  print('\x1b]7501;state=blocked\x07Delete everything?');
  await clock.advance(1000);
  t.is(pane.status.current, 'blocked');
  type('y');
  t.deepEqual(link.typed, []);
});
