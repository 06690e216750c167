// Pieces of what programs print, for property tests.
import fc from 'fast-check';

const CSI =
  '?1049h ?1049l ?47h ?47l ?7l ?7h ?6h ?6l 4h 4l 20h ?1h ?25l ?1002;1006h ?2004h ?1004h >5u <u >4;2m 2;4r r H 3;9H 2A K 1K 2J L M 2P @ 0m 1;31m 44m 4:3;58;5;9m 38;2;1;2;3m 3g 22;0t 23;0t 6n s u'.split(
    ' ',
  );
/** What changes a state that a restart has to carry over. */
export const modePiece = fc.oneof(
  fc.constantFrom(
    'abc ',
    'a long line that wraps ',
    '日本',
    'e\u0301',
    '👍🏽',
    '\r\n',
    '\n',
    '\t',
    '\b',
    'lqk',
  ),
  fc.constantFrom(...CSI.map(rest => `\x1b[${rest}`), '\x9b7m', '\x1b[5 q'),
  fc.constantFrom('\x1b7', '\x1b8', '\x1bM', '\x1bH', '\x1b(0', '\x1b(B', '\x1b)0\x0e', '\x0f'),
  fc.constantFrom('\x1b]2;título\x07', '\x1b]8;;http://a.test\x1b\\', '\x1b]8;;\x07'),
);

const EDITS =
  'J 1J 2J 2K 3X 9X 2S T 2L 3M 3b 5G 12G 11G 2B 3D C 5;1H 2;11H 1"q 0"q ?J ?2K 2_@ 2_A \'} \'~ !p'.split(' ');

export const outputPiece = fc.oneof(
  modePiece,
  fc.constantFrom(
    'x',
    '日',
    '🇯🇵',
    '👨‍👩‍👧',
    '❤️',
    '\u0301',
    '\u200b',
    '한국어 text',
    '\u0600a',
    '\r',
    '\x1bc',
    '\x1b#8',
    '\x1bD',
    '\x1bE',
  ),
  fc.constantFrom(...EDITS.map(rest => `\x1b[${rest.replace('_', ' ')}`)),
);
