/**
 * What Reprise's hooks run inside an agent, with the event as JSON on stdin:
 *
 *   hook.js STATUS|- [KEY=VALUE]   reports the event's conversation and a status, unless the event lacks that value
 *   hook.js turn-start|turn-end    reports that, and prints what the server has to tell the agent
 *   hook.js turn-fail              reports that an error ended the turn
 *   hook.js tool-start|tool-end    reports that, with the call
 *
 * A prompt that asks for Atlas is handled here, outside the agent's sandbox, and costs no turn.
 * It always exits 0, and at once if there is no server, so it never holds an agent up for long.
 */
import {writeSync} from 'node:fs';
import {createConnection} from 'node:net';
import {json} from 'node:stream/consumers';
import {commandIn, pathsIn} from './agents/tool-kinds.js';
import {Channel} from './protocol/channel.js';
import {type ClientMessage, PROTOCOL, type ServerMessage} from './protocol/messages.js';
import {opensAtlas} from './transcripts/anchor.js';

const [what = '-', condition = ''] = process.argv.slice(2);
const [isTurn, isTool] = [what.startsWith('turn-'), what.startsWith('tool-')];
/** For a server that is there and does not answer. A status that is lost costs less than a goal that is not told. */
const PATIENCE_MS = isTurn ? 3000 : 1000;
/** For one that has answered, and may be taking a snapshot. It lets go sooner than this. */
const SNAPSHOT_PATIENCE_MS = 7000;

const leave = (): never => process.exit(0);
process.on('uncaughtException', leave);
let timer = setTimeout(leave, PATIENCE_MS);

const {REPRISE_SOCKET = '', REPRISE_PANE = ''} = process.env;

function report(event: Record<string, unknown>): void {
  const [key = '', wanted] = condition.split('=');
  // A subagent's turn is not the pane's, and a turn that leaves work in the background has not ended.
  const {agent_id: subagent, background_tasks: tasks, last_assistant_message: answer} = event;
  const pauses = what === 'turn-end' && Array.isArray(tasks) && tasks.length > 0;
  if (REPRISE_SOCKET === '' || (isTurn && subagent) || (wanted !== undefined && event[key] !== wanted))
    leave();

  const id = event['sessionId'] ?? (isTurn ? event['session_id'] : undefined);
  const stdin = isTool
    ? JSON.stringify({
        id: event['tool_use_id'],
        name: event['tool_name'],
        paths: pathsIn(event['tool_input']),
        command: commandIn(event['tool_input']),
        cwd: event['cwd'],
        subagent: Boolean(subagent),
        failed: 'error' in event,
      })
    : answer;
  const {prompt, session_id: session} = event;
  const forAtlas =
    what === 'turn-start' && typeof prompt === 'string' && typeof session === 'string' && opensAtlas(prompt);
  const words = forAtlas
    ? ['atlas', 'open', '--', session]
    : [
        'report',
        '-t',
        REPRISE_PANE,
        ...(what === '-' ? [] : [isTurn || isTool ? '--event' : '--status', pauses ? 'turn-pause' : what]),
        ...(typeof id === 'string' ? [`--conversation=${id}`] : []),
      ];
  const channel = new Channel<ServerMessage, ClientMessage>(createConnection(REPRISE_SOCKET), {
    message(message) {
      if (message.type === 'done' && forAtlas)
        writeSync(
          1,
          JSON.stringify({decision: 'block', reason: message.error?.message ?? 'Opened in Atlas'}),
        );
      if (message.type === 'done') leave();
      else if (message.type === 'hello' && (isTurn || isTool)) {
        clearTimeout(timer);
        timer = setTimeout(leave, SNAPSHOT_PATIENCE_MS);
      } else if (message.type === 'output' && !forAtlas) writeSync(1, message.text);
      else if (message.type === 'request')
        channel.send({
          type: 'answer',
          id: message.id,
          value: Buffer.from(typeof stdin === 'string' ? stdin : '').toString('base64'),
        });
    },
    closed: leave,
  });
  channel.send({
    type: 'hello',
    protocol: PROTOCOL,
    version: '',
    caller: {
      cwd: '/',
      env: {},
      interactive: false,
      screen: false,
      ...(forAtlas && {env: process.env as Record<string, string>, pane: REPRISE_PANE}),
    },
  });
  channel.send({type: 'command', id: 1, words});
}

json(process.stdin)
  .then(event => report(event as Record<string, unknown>))
  .catch(leave);
