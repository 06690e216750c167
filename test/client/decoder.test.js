import fc from 'fast-check';
import {Decoder} from '../../dist/client/ui/decoder.js';
import {keyName, parseKey} from '../../dist/base/input.js';
import {encodeKey} from '../../dist/terminal/key-encoding.js';
import {MAX_INPUT_BYTES} from '../../dist/protocol/channel.js';
import test from '../support/serial.js';

function described(event) {
  if (event.type === 'key') return keyName(event.key);
  if (event.type === 'paste') return `paste ${event.data}`;
  if (event.type === 'focus') return event.focused ? 'focus in' : 'focus out';
  if (event.type === 'reply') return `reply ${event.text}`;
  const {action, button, mods, x, y} = event.mouse;
  return `${action} ${button} mods ${mods} at ${x},${y}`;
}

const SILENCE = Symbol('nothing comes for a long time');

function decode(chunks, awaitsReplies = false) {
  const decoder = Object.assign(new Decoder(), {awaitsReplies});
  return [...chunks, SILENCE].flatMap(chunk =>
    chunk === SILENCE ? decoder.flush() : decoder.feed(Buffer.from(chunk)),
  );
}

const SEQUENCES = {
  'aZ ': ['a', 'Z', 'Space'],
  'é日😀': ['é', '日', '😀'],
  '\r\t\x7f\n\x08': ['Enter', 'Tab', 'BSpace', 'C-j', 'C-h'],
  '\x00\x02\x1c\x1f': ['C-Space', 'C-b', 'C-\\', 'C-_'],
  '\x1b': ['Escape'],
  '\x1b\x1b': ['Escape', 'Escape'],
  '\x1bx\x1b\r\x1b\x02\x1bé': ['M-x', 'M-Enter', 'C-M-b', 'M-é'],
  '\x1b[': ['M-['],
  '\x1bO': ['M-O'],
  '\x1b]a\x1bPa\x1b_a': ['M-]', 'a', 'M-P', 'a', 'M-_', 'a'],
  '\x1b[A\x1bOB\x1b[1;5C\x1b\x1b[D': ['Up', 'Down', 'C-Right', 'M-Left'],
  '\x1b[H\x1b[1~\x1b[7~\x1bOF\x1b[4~': ['Home', 'Home', 'Home', 'End', 'End'],
  '\x1bOP\x1b[1;2R\x1b[13~\x1b[24;5~': ['F1', 'S-F3', 'F3', 'C-F12'],
  '\x1b[[A\x1b[[E': ['F1', 'F5'],
  '\x1b[Z\x1b[3~\x1b[5;3~': ['S-Tab', 'Delete', 'M-PageUp'],
  '\x1bOM\x1bOq': ['Enter', '1'],
  '\x1b[13;2u\x1b[27;2;13~': ['S-Enter', 'S-Enter'],
  '\x1b[27u\x1b[98;5u\x1b[27;5;98~': ['Escape', 'C-b', 'C-b'],
  '\x1b[98;69u\x1b[98;133u': ['C-b', 'C-b'],
  '\x1b[53:37;2u\x1b[27;2;37~\x1b[44:60;4u': ['%', '%', 'M-<'],
  '\x1b[1080::98;5u': ['C-b'],
  '\x1b[57414u\x1b[57400u': ['Enter', '1'],
  '\x1b[97;1:3u\x1b[57441;2u\x1b[99999999u': [],
  '\x1b[I\x1b[O': ['focus in', 'focus out'],
  '\x1b[<0;300;2M\x1b[<32;5;6M': ['press 0 mods 0 at 299,1', 'move 0 mods 0 at 4,5'],
  '\x1b[<2;1;1m\x1b[<72;1;1M': ['release 2 mods 0 at 0,0', 'press 64 mods 2 at 0,0'],
  '\x1b[M #$\x1b[M##$': ['press 0 mods 0 at 2,3', 'release 0 mods 0 at 2,3'],
  '\x1b[200~a\r\x02\x1b[A😀\x1b[201~b': ['paste a\r\x02\x1b[A😀', 'b'],
  '\x1b[?62;22c\x1b[?5u\x1b[?2026;2$y': ['reply ?62;22c', 'reply ?5u', 'reply ?2026;2$y'],
  '\x1b]11;rgb:0/0/0\x07\x1bP>|foot\x1b\\': ['reply ]11;rgb:0/0/0', 'reply P>|foot'],
  '\x1b[6;20;10t\x1b[4;480;800t': ['reply 6;20;10t', 'reply 4;480;800t'],
  '\x1b[12;40R\x1b[1;1R': [],
};

for (const [bytes, expected] of Object.entries(SEQUENCES)) {
  test(`${JSON.stringify(bytes)} is ${JSON.stringify(expected)}, whole or byte by byte`, t => {
    t.deepEqual(decode([bytes]).map(described), expected);
    t.deepEqual(decode(Array.from(Buffer.from(bytes), byte => [byte])).map(described), expected);
  });
}

test('input decodes the same however it is cut into chunks', t => {
  const piece = fc.oneof(
    fc.constantFrom(...Object.keys(SEQUENCES), '\x1b[200~', '\x1b[201~').map(text => Buffer.from(text)),
    fc.constantFrom(...'\x1b\x1b\x1b[[]OP_GM<>?|$;:012~u\\\x07').map(text => Buffer.from(text)),
    fc.uint8Array({maxLength: 3}),
  );
  const property = fc.property(fc.array(piece, {maxLength: 20}), fc.array(fc.nat()), (pieces, places) => {
    const bytes = Buffer.concat(pieces);
    const cuts = [0, ...places.map(place => place % (bytes.length + 1)).sort((a, b) => a - b)];
    const whole = JSON.stringify(decode([bytes]));
    return [
      cuts.map((cut, index) => bytes.subarray(cut, cuts[index + 1])),
      Array.from(bytes, byte => [byte]),
    ].every(chunks => JSON.stringify(decode(chunks)) === whole);
  });
  t.notThrows(() => fc.assert(property, {seed: 3, numRuns: 5000}));
});

test('a key that is encoded for kitty or for modifyOtherKeys decodes as itself', t => {
  for (const modes of [
    {kitty: 5, modifyOtherKeys: 0},
    {kitty: 0, modifyOtherKeys: 2},
  ]) {
    for (const name of 'a é 1 / Space Enter Tab BSpace Escape Up Home Delete F1 F3 F12'.split(' ')) {
      for (const mods of ['', 'C-', 'M-', 'S-', 'C-M-', 'C-S-', 'M-S-']) {
        const key = parseKey(mods + name);
        t.deepEqual(decode([encodeKey(key, modes)]).map(described), [keyName(key)]);
      }
    }
  }
});

const REPLIES = [
  '\x1b]11;rgb:1e1e/1e1e/2e2e\x1b\\',
  '\x1b]10;rgb:ff/ff/ff\x07',
  '\x1b]4;12;rgb:5c5c/5c5c/ffff\x1b\\',
  '\x1b[?62;22c',
  '\x1b[?5u',
  '\x1b[6;20;10t',
  '\x1b[4;480;800t',
  '\x1bP>|WezTerm 20240203\x1b\\',
];

test('an awaited reply that stalls at any byte, and then trickles in, types none of its text', t => {
  for (const reply of REPLIES) {
    for (let cut = 3; cut < reply.length; cut++) {
      const events = decode([reply.slice(0, cut), SILENCE, ...reply.slice(cut), 'x'], true);
      const keys = events.filter(({type}) => type === 'key');
      t.deepEqual(keys.map(described), ['x'], JSON.stringify(reply.slice(0, cut)));
    }
  }
});

test('a reply that stalls for too long at any byte types none of its text', t => {
  for (const reply of REPLIES) {
    for (let cut = 1; cut < reply.length; cut++) {
      const keys = decode([reply.slice(0, cut), SILENCE, `${reply.slice(cut)}x`]).filter(
        ({type}) => type === 'key',
      );
      // The first byte or two are also keys, and by then have been taken for those.
      t.deepEqual(keys.slice(cut <= 2 ? 1 : 0).map(described), ['x'], JSON.stringify(reply.slice(0, cut)));
    }
  }
});

test('while replies are awaited, one that trickles in after its ESC was flushed is still a reply', t => {
  const after = text => decode(['\x1b', SILENCE, ...text], true).map(described);
  t.deepEqual(after(']11;rgb:0/0/0\x1b\\x'), ['Escape', 'reply ]11;rgb:0/0/0', 'x']);
  t.deepEqual(after('[?62;22cx'), ['Escape', 'reply ?62;22c', 'x']);
  t.deepEqual(after(']1j'), ['Escape', ']', '1', 'j']);
  t.deepEqual(after('['), ['Escape', '[']);
});

test('what is typed after Esc, or after a reply that was cut off, stays typing', t => {
  t.deepEqual(decode(['\x1b', SILENCE, '[', ']', '1']).map(described), ['Escape', '[', ']', '1']);
  t.deepEqual(decode(['\x1b', SILENCE, '[A']).map(described), ['Escape', '[', 'A']);
  t.deepEqual(decode(['\x1b[?6', SILENCE, 'ls']).map(described), ['l', 's']);
});

test('a paste whose end never comes is delivered, and typing goes on', t => {
  t.deepEqual(decode(['\x1b[200~half', SILENCE, 'x']).map(described), ['paste half', 'x']);
});

test('a read is plain text only if feeding it would give just those characters', t => {
  const piece = fc
    .constantFrom('a', ' ', 'é', '😀', '\r', '\x1b', '\x7f', '\x9b', '\x1b[200~', '[')
    .map(text => Buffer.from(text));
  const read = fc
    .tuple(fc.array(piece, {minLength: 1, maxLength: 3}), fc.nat(1))
    .map(([parts, cut]) => Buffer.concat(parts).subarray(0, cut ? -1 : undefined));
  let plain = 0;
  const property = fc.property(fc.array(read, {maxLength: 4}), reads => {
    const decoder = new Decoder();
    return reads.every(data => {
      const [text, events] = [decoder.plainText(data), decoder.feed(data)];
      if (text === undefined) return true;
      plain++;
      return (
        JSON.stringify(events) ===
        JSON.stringify(Array.from(text, name => ({type: 'key', key: {name, mods: 0}})))
      );
    });
  });
  fc.assert(property, {seed: 9, numRuns: 500});
  t.true(plain > 50);
});

test('of a paste that is too long, little more than the limit is kept', t => {
  const [decoder, part] = [new Decoder(), Buffer.alloc(MAX_INPUT_BYTES / 8, 'x')];
  decoder.feed(Buffer.from('\x1b[200~'));
  for (let count = 0; count < 12; count++) decoder.feed(part);
  const [{data}] = decoder.feed(Buffer.from('\x1b[201~'));
  t.true(data.length > MAX_INPUT_BYTES && data.length <= MAX_INPUT_BYTES + part.length);
});
