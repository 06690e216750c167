/**
 * What Reprise's hooks run inside an agent, with the event as JSON on stdin:
 *
 *   hook.js STATUS|- [KEY=VALUE]   reports the event's conversation and a status, unless the event lacks that value
 *   hook.js turn-start|turn-end    reports that, and prints what the server has to tell the agent
 *
 * It always exits 0, and at once if there is no server, so it never holds an agent up for long.
 */
import {writeSync} from 'node:fs';
import {createConnection} from 'node:net';
import {json} from 'node:stream/consumers';
import {Channel} from './protocol/channel.js';
import {type ClientMessage, PROTOCOL, type ServerMessage} from './protocol/messages.js';

const [what = '-', condition = ''] = process.argv.slice(2);
const isTurn = what.startsWith('turn-');
/** For a server that is there and does not answer. A status that is lost costs less than a goal that is not told. */
const PATIENCE_MS = isTurn ? 3000 : 1000;

const leave = (): never => process.exit(0);
process.on('uncaughtException', leave);
setTimeout(leave, PATIENCE_MS);

const {REPRISE_SOCKET = '', REPRISE_PANE = ''} = process.env;
const event = (await json(process.stdin)) as Record<string, unknown>;
const [key = '', wanted] = condition.split('=');
// A subagent's turn is not the pane's, and a turn that leaves work in the background has not ended.
const {agent_id: subagent, background_tasks: tasks, last_assistant_message: answer} = event;
const isAside = isTurn && (Boolean(subagent) || (Array.isArray(tasks) && tasks.length > 0));
if (REPRISE_SOCKET === '' || isAside || (wanted !== undefined && event[key] !== wanted)) leave();

const id = event[isTurn ? 'session_id' : 'sessionId'];
const words = [
  'report',
  '-t',
  REPRISE_PANE,
  ...(what === '-' ? [] : [isTurn ? '--event' : '--status', what]),
  ...(typeof id === 'string' ? [`--conversation=${id}`] : []),
];
const channel = new Channel<ServerMessage, ClientMessage>(createConnection(REPRISE_SOCKET), {
  message(message) {
    if (message.type === 'done') leave();
    else if (message.type === 'output') writeSync(1, message.text);
    else if (message.type === 'request')
      void channel.send({
        type: 'answer',
        id: message.id,
        value: Buffer.from(typeof answer === 'string' ? answer : '').toString('base64'),
      });
  },
  closed: leave,
});
void channel.send({
  type: 'hello',
  protocol: PROTOCOL,
  version: '',
  caller: {cwd: '/', env: {}, interactive: false, screen: false},
});
void channel.send({type: 'command', id: 1, words});
