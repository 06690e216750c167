import test from 'ava';
import fc from 'fast-check';
import {parseCommand} from '../../dist/protocol/parse-command.js';
import {routeOf, wordsOf} from '../../dist/protocol/routes.js';

const awkward = fc.oneof(
  fc.constantFrom('--', '-h', '--help', '--continue', '-R', 'a=b', ' ', 'list'),
  fc.string({minLength: 1}),
);

test("a typed call's text reaches its handler as it was given, whatever it looks like", t => {
  fc.assert(
    fc.property(awkward, awkward, awkward, (canvas, text, into) => {
      const args = {flags: {into, stdin: undefined}, operands: [canvas, text]};
      const invocation = parseCommand(wordsOf('canvas note', args));
      t.deepEqual(
        [routeOf(invocation), invocation.flags],
        [{route: 'canvas note', operands: args.operands}, {into}],
      );
    }),
    {seed: 1},
  );
});

test('a command with no action, or with none given, is its own route', t => {
  for (const name of ['atlas', 'list'])
    t.deepEqual(routeOf(parseCommand(wordsOf(name, {}))), {route: name, operands: []});
});
