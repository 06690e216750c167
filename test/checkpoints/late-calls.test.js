// Copilot's transcript, written by the test after the file that its call made.
import {randomUUID} from 'node:crypto';
import {appendFileSync, renameSync} from 'node:fs';
import test from 'ava';
import {BackgroundWork} from '../../dist/features/checkpoints/background-work.js';
import {RecordedTurn} from '../../dist/features/checkpoints/recorded-turn.js';
import {emptyStore} from '../support/agent-store.js';
import {LIMITS, ProjectOnDisk} from '../support/project-on-disk.js';
import {scratchFolder} from '../support/scratch-folder.js';

const row = (type, data, more) => ({
  type,
  id: randomUUID(),
  timestamp: new Date().toISOString(),
  data,
  ...more,
});

async function withCopilot(t) {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  const {project, root, env} = disk;
  const {write, agentStore} = await emptyStore(t, 'copilot');
  const id = randomUUID();
  const from = Date.now();
  const path = write(
    `.copilot/session-state/${id}/events.jsonl`,
    row('session.start', {sessionId: id, context: {cwd: root}}),
    row('user.message', {content: 'delegate'}),
    row('assistant.message', {content: 'delegated'}),
  );
  let late = [];
  const checkpoints = {
    turns: new Set(),
    background: new Set(),
    store: {state: {}, sealJson: () => '', openJson: () => undefined},
    projects: {limits: LIMITS, opened: [project]},
    pruner: {changed() {}},
    isWanted: () => true,
    attempt: (_, take) => take(project),
    beginActivity: () => ({}),
    // This is asked after each reading of the transcript, so the first reading is sure to lack the call.
    async otherAgentsAround() {
      for (const event of late.splice(0)) appendFileSync(path, `${JSON.stringify(event)}\n`);
      return [];
    },
  };
  const actor = {
    folder: {root, env},
    agentStore,
    conversation: () => id,
    goal: () => undefined,
    launched: () => 1,
  };
  const subagentWrites = name => {
    const call = {toolCallId: 'call', name: 'bash', arguments: {command: `echo new > ${name}`}};
    disk.put(name, 'new');
    late = [row('assistant.message', {toolRequests: [call]}, {agentId: 'helper'})];
  };
  const authors = () =>
    project.records.entries.flatMap(({changes}) => changes.map(({path, by}) => [path, by]));
  return {disk, id, path, from, checkpoints, actor, subagentWrites, authors};
}

for (const step of ['catchUp', 'end']) {
  test(`between turns, ${step} waits for the call that made a file`, async t => {
    const {disk, id, checkpoints, actor, subagentWrites, authors} = await withCopilot(t);
    const base = {...(await disk.project.snapshot(LIMITS)), lookedAt: 1};
    const entry = {kind: 'turn', conversations: [id], checkpoints: [], changes: [], base};
    const work = new BackgroundWork(
      checkpoints,
      actor,
      'pane',
      Promise.resolve({project: disk.project, entry}),
    );
    subagentWrites('a.txt');
    await work[step]();
    t.deepEqual(authors(), [['a.txt', 'probable']]);
  });
}

for (const hasEnded of [false, true]) {
  test(`a turn that ${hasEnded ? 'has ended' : 'is under way'} waits for the call that made a file`, async t => {
    const {disk, from, checkpoints, actor, subagentWrites, authors} = await withCopilot(t);
    const turn = new RecordedTurn(checkpoints, actor, {root: disk.root, owner: 'pane', from, to: Infinity});
    await turn.before;
    subagentWrites('a.txt');
    if (hasEnded) await turn.end();
    await turn.catchUp();
    t.deepEqual(authors(), [['a.txt', 'probable']]);
  });
}

test('what a subagent does after a turn is followed, though the turn ended with no transcript yet', async t => {
  const {disk, path, from, checkpoints, actor, subagentWrites, authors} = await withCopilot(t);
  renameSync(path, `${path}.unwritten`);
  const turn = new RecordedTurn(checkpoints, actor, {root: disk.root, owner: 'pane', from, to: Infinity});
  turn.prompted = true;
  await turn.end();
  const work = turn.followBackground();
  await turn.catchUp();
  renameSync(`${path}.unwritten`, path);
  subagentWrites('a.txt');
  await work.catchUp();
  t.deepEqual(authors(), [['a.txt', 'probable']]);
});

test("a change that no call ever explains stays the user's", async t => {
  const {disk, from, checkpoints, actor, authors} = await withCopilot(t);
  const turn = new RecordedTurn(checkpoints, actor, {root: disk.root, owner: 'pane', from, to: Infinity});
  await turn.before;
  disk.put('mine.txt', 'mine');
  await turn.catchUp();
  t.deepEqual(authors(), []);
});
