// What a host that has been taken over might put in its messages.
import fc from 'fast-check';

/** Each would make a terminal do something, and says `owned` or `666` where that can be seen. */
export const ESCAPES = [
  '\x1b]2;owned\x07',
  '\x1b]52;c;?\x07',
  '\x1b[666n',
  '\x1bP+q666\x1b\\',
  '\x9d2;owned\x9c',
  '\x9b666n',
  '\x01\x1b[666t',
  '\x1b666;\x07\x1b]2;ownedm',
  '\x03https://a\x1b\\\x1b]2;owned\x07\x03x',
  '\x03file:///owned\x03x',
  '\x03\x1b]2;owned\x07',
];

const hostileText = fc
  .array(fc.oneof(fc.constantFrom(...ESCAPES), fc.string({unit: 'binary', maxLength: 4})), {maxLength: 4})
  .map(parts => parts.join(''));
const ODD = [
  -1,
  0,
  1,
  2,
  1.5,
  999,
  9999,
  2 ** 31,
  2 ** 53,
  1e308,
  '',
  '__proto__',
  'constructor',
  '--host=.',
  'other:%1',
  'n1',
  'n2',
  null,
  true,
  false,
  [],
  {},
  undefined,
];
const hostileValue = fc.oneof(
  {arbitrary: hostileText, weight: 2},
  fc.constantFrom(...ODD),
  fc.jsonValue({maxDepth: 1}),
);

/** Which places to change, as shares of the way through a message, and to what. */
export const changes = fc.array(
  fc.tuple(
    fc.nat(9999).map(at => at / 10_000),
    hostileValue,
  ),
  {minLength: 1, maxLength: 3},
);

const placesIn = value =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap(key => [[value, key], ...placesIn(value[key])])
    : [];

export function changed(message, given) {
  const copy = structuredClone(message);
  const places = placesIn(copy);
  for (const [share, value] of given) {
    const [holder, key] = places[Math.floor(share * places.length)] ?? [];
    if (holder) holder[key] = value;
  }
  return JSON.parse(JSON.stringify(copy));
}

/** All that the screen itself writes, with links only to the web. */
const OWN_SEQUENCES =
  /\x1b\[(\d+;\d+H|[\d;:]*m|K|2J|\d q|\?(7|25|100[0-6]|1049|2004|2026)[hl]|>4;[02]m|>5u|<u|2[23];0t|c|1[46]t|\?u|>0?q)|\x1b\](2;\P{Cc}*|52;c;[\w+/=]*|8;;((https?|mailto):\P{Cc}*)?|9;Reprise: \P{Cc}*|(4;\d+|1[0-2]);\?)(\x07|\x1b\\)|[\x07\r\n\t]/gu;

/** The control characters in a terminal's input that are of no sequence of the screen's own, each with what follows it. */
export const strangeSequences = written => written.replace(OWN_SEQUENCES, '').match(/\p{Cc}.{0,20}/gsu) ?? [];
