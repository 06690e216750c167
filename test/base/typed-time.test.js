import test from 'ava';
import {parseTime} from '../../dist/base/typed-time.js';

process.env.TZ = 'Europe/Berlin';
/** The clocks there go forward in the night that follows. */
const NOW = Date.parse('2026-03-28T20:00:00+01:00');

const TIMES = {
  '21:30': '2026-03-28T21:30:00+01:00',
  ' 9:30 PM ': '2026-03-28T21:30:00+01:00',
  '20:00': '2026-03-29T20:00:00+02:00',
  '9am': '2026-03-29T09:00:00+02:00',
  '12am': '2026-03-29T00:00:00+01:00',
  '12pm': '2026-03-29T12:00:00+02:00',
  '23:59:30': '2026-03-28T23:59:30+01:00',
  '1h30m': '2026-03-28T21:30:00+01:00',
  '+90s': '2026-03-28T20:01:30+01:00',
  'in 1.5h': '2026-03-28T21:30:00+01:00',
  '2026-04-01 08:00': '2026-04-01T08:00:00+02:00',
  '2026-04-01T08:00:00.000Z': '2026-04-01T10:00:00+02:00',
  '2026-04-01T08:00:00-0500': '2026-04-01T15:00:00+02:00',
};

test('a time is read in each of its forms, and in the local zone unless it names one', t => {
  for (const [text, time] of Object.entries(TIMES)) t.is(parseTime(text, NOW), Date.parse(time), text);
});

test('what could mean several times, or none, is refused', t => {
  const wrong = [
    '',
    '9',
    '930',
    '24:00',
    '13pm',
    '9:60',
    '01/02/2026 9:00',
    '2026-02-30 09:00',
    '2026-04-01',
  ];
  for (const text of [...wrong, '2026-04-01 25:00', 'soon', '-5m', '99999999999d'])
    t.is(parseTime(text, NOW), undefined, text);
});
