/**
 * What Reprise's hooks run inside an agent: `hook.js STATUS|- [KEY=VALUE]`, with the event as JSON on
 * stdin. It reports the event's conversation, and the status unless the event lacks that value.
 * It prints nothing and always exits 0, at once if there is no server, so it never holds an agent up.
 */
import {createConnection} from 'node:net';
import {json} from 'node:stream/consumers';
import {Channel} from './protocol/channel.js';
import {type ClientMessage, PROTOCOL, type ServerMessage} from './protocol/messages.js';

const PATIENCE_MS = 1000;

const leave = (): never => process.exit(0);
process.on('uncaughtException', leave);
setTimeout(leave, PATIENCE_MS);

const [status = '-', condition = ''] = process.argv.slice(2);
const {REPRISE_SOCKET = '', REPRISE_PANE = ''} = process.env;
const event = (await json(process.stdin)) as Record<string, unknown>;
const [key = '', wanted] = condition.split('=');
if (REPRISE_SOCKET === '' || (wanted !== undefined && event[key] !== wanted)) leave();

const id = event['sessionId'];
const words = [
  'report',
  '-t',
  REPRISE_PANE,
  ...(status === '-' ? [] : ['--status', status]),
  ...(typeof id === 'string' ? [`--conversation=${id}`] : []),
];
const channel = new Channel<ServerMessage, ClientMessage>(createConnection(REPRISE_SOCKET), {
  message: ({type}) => type === 'done' && leave(),
  closed: leave,
});
void channel.send({
  type: 'hello',
  protocol: PROTOCOL,
  version: '',
  caller: {cwd: '/', env: {}, interactive: false, screen: false},
});
void channel.send({type: 'command', id: 1, words});
