// Plays the agent of agent-table.js whose name it was run by. It refuses any flag that its version lacks.
//
// A prompt is answered with "heard: " and every prompt of the conversation. Some lines do more:
//
//   ... after FILE   stores the turn once FILE exists     /resume ID   opens that conversation
//   delegate ...     first gives the line to a child      /exit        exits
//
// ~/stand-in.json may hold a `version`, a `channel`, and `refuses` to make every resume fail.
// Each launch adds `{agent, args, cwd, pid, env}` to ~/launches.jsonl.
import {execFileSync, spawn} from 'node:child_process';
import {randomUUID} from 'node:crypto';
import {once} from 'node:events';
import {appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import {homedir} from 'node:os';
import {basename, dirname, join, resolve} from 'node:path';
import {createInterface} from 'node:readline';
import {setTimeout as delay} from 'node:timers/promises';
import lt from 'semver/functions/lt.js';
import {AGENT_TABLE} from './agent-table.js';

const [, program, ...args] = process.argv;
const name = basename(program);
const read = path => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const inHome = path => resolve(homedir(), path);
const agent = {newId: randomUUID, ...AGENT_TABLE[name], ...JSON.parse(read(inHome('stand-in.json')) || '{}')};
const [version = '1.0.0'] = /\d+\.\d+\.\d+/.exec(agent.version) ?? [];
const words = args.flatMap(arg => (/^--\S+=/.test(arg) ? arg.split('=') : arg));
const after = flags => flags && new RegExp(`(?:^| )${flags} (\\S+)`).exec(words.join(' '))?.[1];

function quit(message, status = 1) {
  console.log(message);
  process.exit(status);
}

function append(path, text) {
  mkdirSync(dirname(path), {recursive: true});
  appendFileSync(path, text);
}

if (args.includes('--version')) quit(agent.version ?? version, 0);
if (args.includes('--help')) quit(agent.help, 0);
const launch = {agent: name, args, cwd: process.cwd(), pid: process.pid, env: process.env};
append(inHome('launches.jsonl'), `${JSON.stringify(launch)}\n`);

const known = ['--model', '-p', agent.resume, agent.assign, agent.flags, agent.switches]
  .flat()
  .join(' ')
  .split(' ');
for (const flag of words.filter(word => word.startsWith('-')))
  if (!known.includes(flag) || lt(version, agent.since?.[flag] ?? '0.0.0')) quit(`unknown option ${flag}`, 2);

const history = after('--chat-history-file') ?? after('--log');
const dataDir = name === 'codai' ? after('--data-dir') : undefined;
const ownFile = history ?? (dataDir && join(dataDir, 'sessions/latest.json'));
const given = {version, env: process.env, flag: after, channel: agent.channel};
const fileOf = id => ownFile ?? inHome(agent.file?.(id, given) ?? `.elsewhere/${name}/${id}`);
const rowOf = prompt => (history ? `#### ${prompt}\n` : `${JSON.stringify({role: 'user', prompt})}\n`);
const promptsOf = id =>
  read(fileOf(id))
    .split('\n')
    .filter(Boolean)
    .map(row => (history ? row.slice('#### '.length) : JSON.parse(row).prompt));

const resumed = after(agent.resume);
if (resumed && agent.refuses) quit('Error: the conversation is damaged');
if (resumed && !existsSync(fileOf(resumed)) && agent.unknown !== 'fresh') quit(`No session ${resumed} found`);
let id = (resumed && existsSync(fileOf(resumed)) ? resumed : after(agent.assign)) ?? agent.newId();
const restores =
  !ownFile || ['--restore-chat-history', '--continue', '--log'].some(flag => args.includes(flag));
let prompts = restores ? promptsOf(id) : [];

async function storeInDatabase(prompt) {
  const {default: Database} = await import('libsql');
  const path = inHome(agent.database(given));
  mkdirSync(dirname(path), {recursive: true});
  const database = new Database(path);
  const [message, now] = [randomUUID(), Date.now()];
  database.exec(`pragma busy_timeout = 10000; pragma journal_mode = wal;
    create table if not exists session (id primary key, parent_id);
    create table if not exists message (id, session_id, time_created, data);
    create table if not exists part (message_id, session_id, time_created, data);
    insert or ignore into session values ('${id}', null);
    insert into message values ('${message}', '${id}', ${now}, '{"role":"user"}');
    insert into part values ('${message}', '${id}', ${now}, '{"type":"text","text":"${prompt}"}');`);
}

async function turn(prompt, {isChild = false} = {}) {
  if (args.includes('--report')) execFileSync('reprise', ['report', '--conversation', id]);
  const delegates = prompt.startsWith('delegate') && !isChild;
  if (delegates) {
    const options = args.filter(arg => arg === '--report');
    await once(spawn(program, [...options, '-p', prompt], {stdio: ['ignore', 'inherit', 'inherit']}), 'exit');
  }
  const gate = / after (\S+)$/.exec(prompt)?.[1];
  const awaitGate = async () => {
    console.log(`waiting for ${gate}`);
    while (!existsSync(gate)) await delay(20);
  };
  if (gate && !isChild) await awaitGate();
  append(fileOf(id), rowOf(prompt));
  if (agent.meta) writeFileSync(join(dirname(fileOf(id)), 'meta.json'), JSON.stringify({session_id: id}));
  if (agent.database) await storeInDatabase(prompt);
  prompts.push(prompt);
  if (gate && isChild) await awaitGate();
  if (!isChild) console.log(`heard: ${prompts.join(', ')}`);
}

function leave(status) {
  quit(prompts.length > 0 && agent.hint ? agent.hint(id) : 'bye', status);
}

async function answer(line) {
  const [word, operand] = line.split(' ');
  if (word === '/exit') leave(0);
  if (!word.startsWith('/')) return turn(line);
  if (word === '/resume') [id, prompts] = [operand, promptsOf(operand)];
  if (word === agent.clear) {
    if (history) append(history, rowOf(line));
    [id, prompts] = [agent.newId(), []];
  }
  console.log(`did ${word}`);
}

if (args.includes('-p')) await turn(args.at(-1), {isChild: true});
else {
  process.on('SIGHUP', () => leave(129));
  const ready = {
    vibe: version.startsWith('3.') && '\x1b]7501;state=idle\x1b\\',
    copilot: '\x1b]0;GitHub Copilot\x07 / commands',
  };
  console.log(`${name} stand-in${ready[name] || ''}`);
  for await (const line of createInterface({input: process.stdin})) await answer(line);
}
