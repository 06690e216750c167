/**
 * What Reprise's hooks run inside an agent, with the event as JSON on stdin:
 *
 *   hook.js STATUS|- [KEY=VALUE]   reports the event's conversation and a status, unless the event lacks that value
 *   hook.js turn-start|turn-end    reports that, and prints what the server has to tell the agent
 *   hook.js turn-fail              reports that an error ended the turn
 *   hook.js tool-start|tool-end    reports that, with the call
 *   hook.js status-line            runs the user's own status line, as the agent would have
 *
 * Each also reports the event's facts, such as a quota. A prompt that asks for Atlas is handled here, outside the
 * agent's sandbox, and costs no turn. A hook exits 0, and at once if there is no server, so it never holds an agent up
 * for long. A status line ends as the user's own does.
 */
import {spawn} from 'node:child_process';
import {writeSync} from 'node:fs';
import {createConnection} from 'node:net';
import {text} from 'node:stream/consumers';
import {ownStatusLine} from './agents/claude/status-line.js';
import {decodeHook, encodeHookReply} from './agents/hook-codecs.js';
import type {HookInput} from './agents/hook-input.js';
import {Channel} from './protocol/channel.js';
import {type ClientMessage, type ServerMessage, TEXT_PROTOCOL} from './protocol/messages.js';

const [what = '-', condition = ''] = process.argv.slice(2);
const [isTurn, isTool] = [what.startsWith('turn-'), what.startsWith('tool-')];
const isStatusLine = what === 'status-line';
/** A server gets this long to answer. A turn's hook waits longer, since losing its reply costs more than losing a status. */
const TIMEOUT_MS = isTurn ? 3000 : 1000;
/** A server that has answered may be taking a snapshot, and releases the agent sooner than this. */
const SNAPSHOT_TIMEOUT_MS = 7000;

/** Resolves to the status with which to exit. */
let ownLine = Promise.resolve(0);
const leave = (): void => void ownLine.then(status => process.exit(status));
process.on('uncaughtException', leave);
let timer = setTimeout(leave, TIMEOUT_MS);

const {REPRISE_SOCKET = '', REPRISE_PANE = ''} = process.env;
const REPORT = ['report', '-t', REPRISE_PANE];

function runOwnStatusLine(input: string): Promise<number> {
  const command = ownStatusLine(process.env);
  if (command === undefined) return Promise.resolve(0);
  const child = spawn(command, {shell: true, stdio: ['pipe', 'inherit', 'inherit']});
  child.stdin.on('error', () => undefined).end(input);
  return new Promise(resolve =>
    child.on('error', () => resolve(1)).on('exit', status => resolve(status ?? 1)),
  );
}

function eventCommand({conversation: id, leavesWork}: HookInput): string[] {
  const reported = what === 'turn-end' && leavesWork ? 'turn-pause' : what;
  return [
    ...REPORT,
    ...(what === '-' ? [] : [isTurn || isTool ? '--event' : '--status', reported]),
    ...(id === undefined ? [] : [`--conversation=${id}`]),
  ];
}

/** Facts go in a command of their own, which a server from before an upgrade refuses without losing the event. */
function factsCommands({facts = {}, conversation: id}: HookInput): string[][] {
  const json = JSON.stringify({...facts, conversation: id});
  return JSON.stringify(facts) === '{}' ? [] : [[...REPORT, `--facts=${json}`]];
}

function send(commands: string[][], {stdin, forAtlas}: {stdin: string; forAtlas: boolean}): void {
  let unanswered = commands.length;
  const channel = new Channel<ServerMessage, ClientMessage>(createConnection(REPRISE_SOCKET), {
    message(message) {
      if (message.type === 'done' && forAtlas)
        writeSync(
          1,
          encodeHookReply({type: 'drop-prompt', text: message.error?.message ?? 'Opened in Atlas'}),
        );
      if (message.type === 'done' && --unanswered === 0) leave();
      else if (message.type === 'hello' && (isTurn || isTool)) {
        clearTimeout(timer);
        timer = setTimeout(leave, SNAPSHOT_TIMEOUT_MS);
      } else if (message.type === 'output' && !forAtlas) writeSync(1, message.text);
      else if (message.type === 'request')
        channel.send({type: 'answer', id: message.id, value: Buffer.from(stdin).toString('base64')});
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
  for (const [index, words] of commands.entries()) channel.send({type: 'command', id: index + 1, words});
}

function report(json: string): void {
  if (isStatusLine) ownLine = runOwnStatusLine(json);
  const event = JSON.parse(json) as Record<string, unknown>;
  const [key = '', wanted] = condition.split('=');
  const input = decodeHook(event, {isTurn});
  const {conversation: id} = input;
  const forAtlas = what === 'turn-start' && input.opensAtlas === true && id !== undefined;
  const commands = forAtlas
    ? [['atlas', 'open', '--', id]]
    : [...factsCommands(input), ...(isStatusLine ? [] : [eventCommand(input)])];
  const isWanted = !(isTurn && input.isSubagent) && (wanted === undefined || event[key] === wanted);
  if (REPRISE_SOCKET === '' || !isWanted || commands.length === 0) leave();
  else send(commands, {stdin: isTool ? JSON.stringify(input.call ?? {}) : (input.answer ?? ''), forAtlas});
}

text(process.stdin).then(report).catch(leave);
