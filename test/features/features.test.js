import {createFeatures} from '../../dist/features/features.js';
import {MUX_HANDLERS} from '../../dist/mux/commands/handlers.js';
import {COMMANDS} from '../../dist/protocol/command-table.js';
import {serverHandlers} from '../../dist/server/commands.js';
import {muxInProcess} from '../support/mux-in-process.js';
import test from '../support/serial.js';

const IN_CLIENT = [
  'help',
  'completions',
  'install',
  'relay',
  'prompt',
  'redraw',
  'tree',
  'show-panes',
  'show-messages',
  'doctor',
];

test('every command and action of the table has exactly one handler', async t => {
  const {mux} = await muxInProcess(t);
  const handlers = [
    MUX_HANDLERS,
    serverHandlers({}),
    ...createFeatures(mux).map(({commands = {}}) => commands),
  ];
  const routes = Object.entries(COMMANDS).flatMap(([name, {actions = {}, operands = []}]) => [
    ...(operands[0] === 'ACTION' ? [] : [name]),
    ...Object.keys(actions).map(action => `${name} ${action}`),
  ]);
  t.deepEqual([...handlers.flatMap(Object.keys), ...IN_CLIENT].sort(), routes.sort());
});
