// kill -9 in the middle of a restart: of the old server, the new one or both.
import {fileURLToPath} from 'node:url';
import {readFileSync, rmSync} from 'node:fs';
import fc from 'fast-check';
import {otherBuild} from '../support/other-build.js';
import {familiesOf, isAlive, Sandbox} from '../support/sandbox.js';
import {until} from '../support/until.js';
import {checkCount, COUNT, numbersIn} from './counter.js';
import {allEnd, comeBack, killAlone, Operation} from './processes.js';
import {killAtEach} from './rounds.js';

const PAUSING = `require(${JSON.stringify(fileURLToPath(new URL('pause-new-server.js', import.meta.url)))});\n`;
const SHELL = '%1';

/** Until the new server has answered, the old one can carry on. By `locking` it has exited. */
const UNANSWERED = ['starting', 'receiving', 'loading', 'ready'];
const VICTIMS = {
  'the old server': {kills: ['old'], moments: [...UNANSWERED, 'answered']},
  'the new server': {kills: ['new'], moments: [...UNANSWERED, 'answered', 'locking']},
  'both servers': {kills: ['old', 'new'], moments: [...UNANSWERED, 'answered']},
};

async function setUp(t) {
  const box = new Sandbox(t).installAgents();
  box.configure({scrollback: {limitMB: 100}});
  box.install('count', COUNT);
  const newer = otherBuild(box, (text, path) => (path.endsWith('server/main.js') ? PAUSING + text : text));
  await box.run('-d');
  return {box, newer, agent: await box.run('new-tab', '--agent', 'claude'), prompts: [], owed: new Map()};
}

/** `landed` is where the new server said that it stood, and `left` is what the killed ones had started. */
async function killInRestart({box, newer}, {kills, moment}) {
  const old = box.serverPid;
  const stops = moment === 'answered' ? ['ready', moment] : [moment];
  const [first, last = first] = stops.map(stop => box.write(`../pause/${stop}`, ''));
  const restarting = new Operation(box.exec([newer, 'restart']));
  await restarting.reaches(() => readFileSync(first, 'utf8'));
  if (moment === 'answered') {
    // It would exit as soon as it read the answer.
    process.kill(old, 'SIGSTOP');
    rmSync(first);
    await restarting.reaches(() => readFileSync(last, 'utf8'));
  }
  const [pid, landed] = readFileSync(last, 'utf8').split(' ');
  const pids = {old, new: Number(pid)};
  const left = await killAlone(...kills.map(which => pids[which]));
  if (moment === 'answered' && !kills.includes('old')) process.kill(old, 'SIGCONT');
  rmSync(last);
  return {restarting, landed, left, pids};
}

async function play(t, scene, {kills, moment, name, burst, isAttached}) {
  const {box, agent, prompts, owed} = scene;
  const history = pane => box.ask('capture', '-t', pane, '--history');
  const counted = async () => numbersIn(await history(SHELL), name).length;
  const converse = async prompt => {
    prompts.push(prompt);
    await box.prompt(agent, prompt);
    t.true((await history(agent)).includes(`heard: ${prompts.join(', ')}\n`), 'it has its conversation');
  };
  const terminal = isAttached ? await box.attach() : undefined;
  await converse(name);
  await box.enter(SHELL, `count ${name} ${burst}`);
  owed.set(name, await until(counted));
  const before = await box.json('list');
  const programs = familiesOf(...before.map(({pid}) => pid));

  const {restarting, landed, left, pids} = await killInRestart(scene, {kills, moment});
  t.is(await comeBack(t, box), '');
  const {status} = await restarting.ended();
  await box.run('wait', '-t', agent, '--status', 'idle,done', '--timeout', '60');
  const after = await box.json('list');
  t.like(
    after,
    before.map(({id, agent, conversation}) => ({id, agent, conversation})),
  );
  const ranOn = Object.values(pids).includes(box.serverPid);
  t.deepEqual(
    after.map(({pid}, at) => pid === before[at].pid && isAlive(pid)),
    before.map(() => ranOn),
    'the programs run on if either server does, and are otherwise started again',
  );
  if (!kills.includes('old') && UNANSWERED.includes(moment))
    t.deepEqual({server: box.serverPid, status}, {server: pids.old, status: 1}, 'the old server carries on');
  const inUse = familiesOf(box.serverPid, ...after.map(({pid}) => pid));
  await allEnd([...left, ...programs].filter(pid => !inUse.includes(pid)));

  if (ranOn) {
    const soFar = await counted();
    await until(async () => (await counted()) > soFar);
    await box.ask('send-keys', '-t', SHELL, 'C-c');
  }
  await box.enter(SHELL, `echo ${name}-$((6 * 7))`);
  const text = await box.captured(SHELL, `${name}-42`);
  // A restart saves before it starts the new server, so not even the last second before it may be lost.
  for (const [label, lines] of owed) owed.set(label, checkCount(t, text, label, lines));
  t.true((await history(agent)).includes(`heard: ${prompts.join(', ')}\n`), 'its last answer is still shown');
  await converse(`${name}b`);

  // A client may find that the server has gone, but must not hang.
  await terminal?.until(async () => terminal.exit ?? (await box.json('status')).clients === 1);
  await terminal?.close();
  return landed;
}

for (const [victim, {kills, moments}] of Object.entries(VICTIMS)) {
  killAtEach(`after a kill of ${victim} in a restart, panes run on or come back whole`, {
    moments,
    details: fc.record({burst: fc.integer({min: 1, max: 100}), isAttached: fc.boolean()}),
    share: 1 / Object.keys(VICTIMS).length,
    setUp,
    play: (t, scene, round) => play(t, scene, {...round, kills}),
  });
}
