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
import {decodeHook, encodeHookReply} from './agents/hook-codecs.js';
import {Channel} from './protocol/channel.js';
import {type ClientMessage, type ServerMessage, TEXT_PROTOCOL} from './protocol/messages.js';

const [what = '-', condition = ''] = process.argv.slice(2);
const [isTurn, isTool] = [what.startsWith('turn-'), what.startsWith('tool-')];
/** A server gets this long to answer. A turn's hook waits longer, since losing its reply costs more than losing a status. */
const TIMEOUT_MS = isTurn ? 3000 : 1000;
/** A server that has answered may be taking a snapshot, and releases the agent sooner than this. */
const SNAPSHOT_TIMEOUT_MS = 7000;

const leave = (): never => process.exit(0);
process.on('uncaughtException', leave);
let timer = setTimeout(leave, TIMEOUT_MS);

const {REPRISE_SOCKET = '', REPRISE_PANE = ''} = process.env;

function report(event: Record<string, unknown>): void {
  const [key = '', wanted] = condition.split('=');
  const input = decodeHook(event, {isTurn});
  const {conversation: id} = input;
  if (
    REPRISE_SOCKET === '' ||
    (isTurn && input.isSubagent) ||
    (wanted !== undefined && event[key] !== wanted)
  )
    leave();
  const forAtlas = what === 'turn-start' && input.opensAtlas === true && id !== undefined;
  const reported = what === 'turn-end' && input.leavesWork ? 'turn-pause' : what;
  const words = forAtlas
    ? ['atlas', 'open', '--', id]
    : [
        'report',
        '-t',
        REPRISE_PANE,
        ...(what === '-' ? [] : [isTurn || isTool ? '--event' : '--status', reported]),
        ...(id === undefined ? [] : [`--conversation=${id}`]),
      ];
  const stdin = isTool ? JSON.stringify(input.call ?? {}) : (input.answer ?? '');

  const channel = new Channel<ServerMessage, ClientMessage>(createConnection(REPRISE_SOCKET), {
    message(message) {
      if (message.type === 'done' && forAtlas)
        writeSync(
          1,
          encodeHookReply({type: 'drop-prompt', text: message.error?.message ?? 'Opened in Atlas'}),
        );
      if (message.type === 'done') leave();
      else if (message.type === 'hello' && (isTurn || isTool)) {
        clearTimeout(timer);
        timer = setTimeout(leave, SNAPSHOT_TIMEOUT_MS);
      } else if (message.type === 'output' && !forAtlas) writeSync(1, message.text);
      else if (message.type === 'request')
        channel.send({
          type: 'answer',
          id: message.id,
          value: Buffer.from(stdin).toString('base64'),
        });
    },
    closed: leave,
  });
  channel.send({
    type: 'hello',
    protocol: TEXT_PROTOCOL,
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
