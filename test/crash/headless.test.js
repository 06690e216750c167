// kill -9 in the middle of a headless turn.
import {existsSync, rmSync} from 'node:fs';
import fc from 'fast-check';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {claudeConversation} from '../support/transcripts.js';
import {allEnd, comeBack, killAlone, Operation} from './processes.js';
import {killAtEach} from './rounds.js';
import {StallingGit} from './stalling-git.js';

const CONVERSATION = 'aaaaaaaa-0000-4000-8000-000000000000';
const RESUME = ['resume', CONVERSATION, '--auto-approve'];

/** What the agent does after its edits. It waits for a file, or runs a command, and the kill finds it there. */
const LAST_STEPS = {
  'first snapshot': [],
  thinking: ['edit ../edited', 'hold ../go'],
  command: ['run touch ../running && sleep 600'],
  'last snapshot': ['edit ../edited', 'hold ../go'],
};

const headlessLaunches = box =>
  existsSync(box.path('../launches.jsonl')) ? box.launches.filter(({args}) => args.includes('-p')) : [];

async function play(t, {box, git, prompts}, {moment, name, files, step}) {
  for (const mark of ['edited', 'running', 'go']) rmSync(box.path(`../${mark}`), {force: true});
  const [before, launched] = [box.tree, headlessLaunches(box).length];
  const prompt = `do ${[...files.map(file => `edit ${file} ${name}`), ...LAST_STEPS[moment]].join('; ')}`;
  const has = mark => existsSync(box.path(`../${mark}`));

  if (moment === 'first snapshot') git.stall({step});
  const turn = new Operation(box.attempt(...RESUME, prompt));
  await turn.reaches(() => git.stalled || has('edited') || has('running'));
  if (moment === 'last snapshot') {
    git.stall({step});
    box.write('../go', '');
    await turn.reaches(() => git.stalled);
  }
  const left = await killAlone(box.serverPid);
  const [agent] = headlessLaunches(box).slice(launched);
  const isWorking = left.includes(agent?.pid);
  git.reset();
  t.is((await turn.ended()).status, 1);
  // Nobody may run another command for days, and until then the agent would work with no checkpoint to follow.
  if (isWorking) await allEnd(left);
  t.is(await comeBack(t, box), '');
  await allEnd(left);

  t.deepEqual(box.tree, agent ? {...before, ...Object.fromEntries(files.map(file => [file, name]))} : before);
  if (agent) {
    prompts.push(prompt);
    const taken = (await box.json('checkpoints', '--all')).filter(({turn}) => turn === prompts.length);
    t.like(taken, [{when: 'before'}, {when: 'after'}]);
    t.true(prompt.startsWith(taken[0].prompt));
    await box.run('restore', taken[0].id, '--yes');
    t.deepEqual(box.tree, before, "the turn's changes are known as its own, and go back");
  } else t.is(headlessLaunches(box).length, launched, 'the turn never runs');

  prompts.push(name);
  t.like(await box.attempt(...RESUME, name), {status: 0, stdout: 'done\n'});
  t.deepEqual(
    (await box.json('show', CONVERSATION)).turns.map(({prompt}) => prompt),
    prompts,
  );

  if (!isWorking) return agent ? 'last snapshot' : 'first snapshot';
  return has('running') ? 'command' : 'thinking';
}

killAtEach('a killed headless turn ends its agent, keeps its checkpoint and frees its conversation', {
  moments: Object.keys(LAST_STEPS),
  details: fc.record({
    files: fc.shuffledSubarray(['a.txt', 'b.txt', 'new.txt', 'new/deep.txt'], {minLength: 1}),
    step: fc.integer({min: 1, max: 2}),
  }),
  async setUp(t) {
    const box = new CheckpointSandbox(t, {hooks: false});
    const [git, prompts] = [new StallingGit(box), ['one']];
    claudeConversation(box.home, {id: CONVERSATION, cwd: box.project, prompts});
    await box.run('-d');
    return {box, git, prompts};
  },
  play,
});
