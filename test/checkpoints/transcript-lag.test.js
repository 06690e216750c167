import test from 'ava';
import {unrecordedPart} from '../../dist/features/checkpoints/transcript-lag.js';

const TURN = {from: 1000, to: 2000, isLikelyTurn: true, promptedAt: 500, needsNoEnd: false};
const turns = [{time: new Date(600).toISOString()}];

for (const [title, turn, began, knownUntil, from] of [
  ['a turn with an end is all recorded', {}, true, Infinity, undefined],
  ['a turn with no end is unrecorded from its last call', {}, true, 1500, 1500],
  ['a turn with only its prompt is unrecorded from its start', {}, true, 600, 1000],
  ['a turn whose calls were reported lacks nothing', {needsNoEnd: true}, true, 1500, undefined],
  ['a turn whose prompt is missing is all unrecorded', {promptedAt: 900}, false, Infinity, 1000],
  ['text that was typed in mid-turn is no missing prompt', {promptedAt: 1200}, true, Infinity, undefined],
  ['work that goes on with a turn is unrecorded from its last call', {}, false, 1500, 1500],
  ['a show of work after a turn that never ended is not taken for part of it', {}, false, 800, undefined],
]) {
  test(title, t => {
    t.deepEqual(
      unrecordedPart({...TURN, ...turn}, {id: 'id', timeline: {turns, knownUntil}, began}),
      from && {kind: 'opaque', from, to: 2000, paths: []},
    );
  });
}
