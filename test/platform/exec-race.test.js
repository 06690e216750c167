import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {symlinkSync} from 'node:fs';
import {join} from 'node:path';
import test from 'ava';
import {findInJob} from '../../dist/agents/hand-started.js';
import {loadAgents} from '../../dist/agents/registry.js';
import {platform} from '../../dist/platform/current.js';
import {scratchFolder} from '../support/scratch-folder.js';

const ROUNDS = 200;

(process.platform === 'linux' ? test : test.skip)(
  'an agent that is looked at while its shell turns into it is found with its own arguments and variables',
  async t => {
    const folder = scratchFolder(t);
    symlinkSync('/bin/sleep', join(folder, 'claude'));
    const [agents, env] = [[...loadAgents().values()], {PATH: folder}];
    for (let round = 0; round < ROUNDS; round++) {
      const script = 'read go; export MINE=1; claude 60';
      const shell = spawn('/bin/bash', ['--norc', '-c', script], {env, stdio: ['pipe', 'ignore', 'ignore']});
      const exited = once(shell, 'exit');
      shell.stdin.end('\n');
      let found;
      for (let job; !found && (job = await platform.processInfo(shell.pid));)
        found = await findInJob([job], agents, {pid: process.pid, env});
      shell.kill('SIGKILL');
      await exited;
      t.deepEqual([found?.args, found?.env.MINE, found?.unread], [['60'], '1', undefined]);
    }
  },
);
