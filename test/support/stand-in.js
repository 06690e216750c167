// A scripted agent: `stand-in.js claude|codex ARGS`. It has the real one's flags, store and signals, and no model.
//
// A prompt is answered with "heard: " and every prompt of the conversation, so a test can tell which one
// is open. Some prompts do more:
//
//   hold FILE    stays working until FILE exists        ask     is blocked until a key is pressed
//   late FILE    starts its turn once FILE exists       fail    ends in an error
//   /clear       starts another conversation            /exit   exits, with a status if one follows
//   /help        starts no turn
//
// As Claude Code it also has tools, and runs Reprise's hooks if STAND_IN_HOOKS is set (if to `turns`, none for
// tools). `do STEP; STEP` takes these steps: `edit FILE TEXT`, `run COMMAND`, `hold FILE`, `spawn STEP, STEP`,
// which gives steps to a subagent that runs on after the turn, `enter FOLDER`, which moves the agent there, and
// `quit`, which interrupts the turn. After `lag MS` the rest of the turn's rows are written only once the turn is
// over, one every MS milliseconds. As the first step, it holds back the prompt's row too.
//
// With -p, Claude Code takes one turn with no screen, on the prompt that is its input.
//
// Each launch adds `{agent, args, cwd, pid, env}` to ~/launches.jsonl.
import {exec, execFileSync} from 'node:child_process';
import {randomUUID} from 'node:crypto';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import {homedir} from 'node:os';
import {dirname, join, resolve} from 'node:path';
import {text as textOf} from 'node:stream/consumers';
import {setTimeout as delay} from 'node:timers/promises';
import {promisify} from 'node:util';
import {STAND_IN_VERSIONS} from './stand-in-versions.js';

const [name, ...args] = process.argv.slice(2);
const {env, pid, stdin, stdout} = process;
const print = text => stdout.write(text);
const valueOf = (...flags) => args.find((_, at) => flags.includes(args[at - 1]));

function quit(message) {
  console.error(message);
  process.exit(1);
}

function inFolder(path) {
  mkdirSync(dirname(path), {recursive: true});
  return path;
}

function findFile(folder, ending) {
  const found = existsSync(folder) && readdirSync(folder, {recursive: true}).find(at => at.endsWith(ending));
  return found ? join(folder, found) : undefined;
}

function claude() {
  const home = env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const pidFile = join(home, 'sessions', `${pid}.json`);
  const find = id => findFile(join(home, 'projects'), `/${id}.jsonl`);
  const lastUuid = id =>
    (find(id) && [...readFileSync(find(id), 'utf8').matchAll(/"uuid":"([^"]+)"/g)].at(-1)?.[1]) ?? null;
  const states = {working: 'busy', blocked: 'waiting'};
  return {
    app: 'claude-code',
    inline: env.CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN === '1',
    /** It reports its status only to a terminal that answers the question. */
    asksFirst: true,
    choose() {
      const [resumed, assigned] = [valueOf('--resume', '-r'), valueOf('--session-id')];
      if (resumed && !find(resumed)) quit(`No conversation found with session ID: ${resumed}`);
      if (assigned && find(assigned)) quit(`Session ID ${assigned} is already in use.`);
      return resumed ?? assigned;
    },
    find,
    place: id => join(home, 'projects', process.cwd().replace(/[^a-z0-9]/gi, '-'), `${id}.jsonl`),
    row: (id, prompt) => ({
      type: 'user',
      turnOrigin: 'human',
      sessionId: id,
      uuid: randomUUID(),
      parentUuid: lastUuid(id),
      cwd: process.cwd(),
      timestamp: new Date().toISOString(),
      message: {content: prompt},
    }),
    promptOf: row => (typeof row.message?.content === 'string' ? row.message.content : undefined),
    publish(sessionId, state) {
      const status = states[state] ?? 'idle';
      writeFileSync(inFolder(pidFile), JSON.stringify({pid, sessionId, cwd: process.cwd(), status}));
      print(`\x1b]0;${state === 'working' ? '◐' : '✳'} Claude Code\x07`);
    },
    cleared: id => appendFileSync(inFolder(agent.place(id)), '{"type":"mode"}\n'),
    leave: () => rmSync(pidFile, {force: true}),
  };
}

function codex() {
  const home = env.CODEX_HOME || join(homedir(), '.codex');
  const find = id => findFile(join(home, 'sessions'), `-${id}.jsonl`);
  const inline = args.includes('--no-alt-screen');
  const reprint = () => {
    print('\x1b[H\x1b[2J\x1b[3J');
    printConversation();
  };
  return {
    app: 'codex',
    inline,
    choose() {
      if (env.CODEX_HOME && !existsSync(home)) quit(`CODEX_HOME points to ${home}, which does not exist`);
      process.chdir(valueOf('-C', '--cd') ?? '.');
      const resumed = valueOf('resume');
      if (resumed && !find(resumed)) quit(`No saved session found with ID ${resumed}`);
      return resumed;
    },
    find,
    place(id) {
      const time = new Date().toISOString().slice(0, 19).replaceAll(':', '-');
      return join(home, 'sessions', ...time.slice(0, 10).split('-'), `rollout-${time}-${id}.jsonl`);
    },
    row: (_, text) => ({
      type: 'event_msg',
      payload: {type: 'item_completed', item: {type: 'UserMessage', text}},
    }),
    promptOf: row => row.payload.item.text,
    publish(id) {
      writeFileSync(inFolder(join(home, 'thread-writer-locks', `${id}.lock`)), '');
      const showsId = args.some(arg => /^tui\.terminal_title=.*thread-id/.test(arg));
      print(`\x1b]0;${showsId ? `${id.slice(0, 29)}...` : 'codex'}\x07`);
    },
    cleared: () => inline && reprint(),
    resized: () => inline && reprint(),
  };
}

const agent = {claude, codex}[name]();
if (args.includes('--version')) {
  console.log(STAND_IN_VERSIONS[name]);
  process.exit(0);
}
const launch = {agent: name, args, cwd: process.cwd(), pid, env};
appendFileSync(join(homedir(), 'launches.jsonl'), `${JSON.stringify(launch)}\n`);

let id = agent.choose() ?? randomUUID();
let state = 'idle';
let reports = !agent.asksFirst;
let draft = '';
let pasting = false;
let unread = '';
let unblock;
let lagging;
let turns = Promise.resolve();

function prompts() {
  const rows = agent.find(id) ? readFileSync(agent.find(id), 'utf8').split('\n').filter(Boolean) : [];
  return rows.flatMap(row => agent.promptOf(JSON.parse(row)) ?? []);
}

function printConversation() {
  print([`${name} stand-in`, ...prompts().map(prompt => `earlier: ${prompt}`), `> ${draft}`].join('\n'));
}

function report(next, details = '') {
  state = next;
  agent.publish(id, state);
  if (reports) print(`\x1b]7501;state=${state}:app=${agent.app}${details}\x1b\\`);
}

function leave(status) {
  agent.leave?.();
  print(`\x1b]7501;state=clear\x1b\\\x1b[?2004l${agent.inline ? '' : '\x1b[?1049l'}`);
  process.exit(status);
}

async function appears(file) {
  while (!existsSync(file)) await delay(20);
}

function record(content, more, subagent) {
  const timestamp = new Date().toISOString();
  if (lagging) return lagging.rows.push([content, {timestamp, ...more}, subagent]);
  const path = agent.find(id) ?? agent.place(id);
  appendFileSync(
    inFolder(subagent ? path.replace(/\.jsonl$/, `/subagents/agent-${subagent}.jsonl`) : path),
    `${JSON.stringify({...agent.row(id, content), ...more})}\n`,
  );
}

async function recordLateRows() {
  const {rows = [], pause} = lagging ?? {};
  lagging = undefined;
  for (const row of rows) {
    await delay(pause);
    record(...row);
  }
}

function hook(event, details) {
  if (env.STAND_IN_HOOKS === 'turns' && event.startsWith('tool')) return;
  if (env.STAND_IN_HOOKS && env.REPRISE_HOOK)
    execFileSync(env.REPRISE_NODE, [env.REPRISE_HOOK, event], {
      input: JSON.stringify({session_id: id, cwd: process.cwd(), ...details}),
    });
}

async function useTool({tool, input, subagent}, use) {
  const call = {tool_use_id: randomUUID(), tool_name: tool, tool_input: input, agent_id: subagent};
  record([{type: 'tool_use', id: call.tool_use_id, name: tool, input}], {type: 'assistant'}, subagent);
  hook('tool-start', call);
  await use();
  hook('tool-end', call);
  record([{type: 'tool_result', tool_use_id: call.tool_use_id, content: 'done'}], {}, subagent);
}

async function runSubagent(task) {
  const subagent = randomUUID();
  record(task, {}, subagent);
  await takeSteps(task.split(', '), subagent);
  print('the subagent is done\n');
}

const FILE_CLOCK_MS = 30;

/** False if the turn is interrupted. */
async function takeSteps(steps, subagent) {
  for (const [word, first = '', ...rest] of steps.map(step => step.split(' '))) {
    const command = [first, ...rest].join(' ');
    if (word === 'quit') return false;
    if (word === 'hold') {
      // A file's time is coarse, so what a test writes within a tick of a call would count as that call's.
      await delay(FILE_CLOCK_MS);
      print(`holding for ${first}\n`);
      await appears(first);
      await delay(FILE_CLOCK_MS);
    } else if (word === 'spawn') void runSubagent(command);
    else if (word === 'lag') lagging ??= {rows: [], pause: Number(first)};
    else if (word === 'enter') {
      process.chdir(first);
      report('working');
    } else if (word === 'run')
      await useTool({tool: 'Bash', input: {command}, subagent}, () => promisify(exec)(command));
    else
      await useTool({tool: 'Write', input: {file_path: resolve(first)}, subagent}, () =>
        writeFileSync(inFolder(first), `${rest.join(' ')}\n`),
      );
  }
  return true;
}

async function answer(prompt) {
  const [word, operand] = prompt.split(' ');
  if (word === '/exit') leave(Number(operand ?? 0));
  if (word === '/clear') {
    id = randomUUID();
    agent.cleared(id);
    report('idle');
  }
  if (word === '' || word.startsWith('/')) return print('> ');
  if (word === 'late') await appears(operand);
  report('working');
  hook('turn-start');
  if (word === 'do' && operand === 'lag') await takeSteps([prompt.slice(3).split('; ')[0]]);
  record(prompt);
  if (word === 'do' && !(await takeSteps(prompt.slice(3).split('; ')))) return report('idle');
  if (word === 'hold') await appears(operand);
  if (word === 'ask') {
    report('blocked', ':kind=permission');
    await new Promise(resolve => (unblock = resolve));
    report('working');
  }
  print(`heard: ${prompts().join(', ')}\n> `);
  if (name === 'claude' && word !== 'fail') record([{type: 'text', text: 'done'}], {type: 'assistant'});
  if (word !== 'fail') hook('turn-end');
  report(word === 'fail' ? 'error' : 'done');
  await recordLateRows();
}

function submit(prompt) {
  print('\n');
  draft = '';
  turns = turns.then(() => answer(prompt));
}

function press(token) {
  if (token === '\x1b[200~' || token === '\x1b[201~') pasting = token === '\x1b[200~';
  else if (token.startsWith('\x1b]7501;?')) reports = true;
  else if (/^.\[\?[\d;]*c$/.test(token)) report('idle');
  else if (token.startsWith('\x1b')) return;
  else if (state === 'blocked') unblock();
  else if (token === '\x04') leave(0);
  else {
    if (name === 'codex' && state === 'done') report('idle');
    if (/[\r\n]/.test(token) && !pasting) return submit(draft);
    const text = token === '\r' ? '\n' : token;
    draft += text;
    print(text);
  }
}

const TOKEN = /^(?:\x1b\[[0-?]*[ -/]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)|\x1b[^[\]]|[^\x1b])/su;

if (args.includes('-p')) {
  await answer(await textOf(stdin));
  leave(0);
}

stdin.setRawMode(true).setEncoding('utf8');
stdin.on('data', text => {
  unread += text;
  for (let token; (token = TOKEN.exec(unread)?.[0]); unread = unread.slice(token.length)) press(token);
});
stdin.on('end', () => leave(129)).on('error', () => leave(129));
stdout.on('error', () => {}).on('resize', () => agent.resized?.());
process.on('SIGHUP', () => leave(129));

print(`${agent.inline ? '' : '\x1b[?1049h'}\x1b[?2004h`);
printConversation();
// It is ready once the terminal has answered the last of its questions.
print(`${agent.asksFirst ? '\x1b]7501;?\x07' : ''}\x1b[c`);
