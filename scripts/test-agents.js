// Installs the pinned agents, and runs their tests with loopback as the only network. Linux only.
import {spawnSync} from 'node:child_process';
import {existsSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {install} from './install.js';
import {runWithLoopbackOnly} from './loopback-only.js';

const root = fileURLToPath(new URL('..', import.meta.url));
// This keeps to the lock file too. `npm ci` would refuse it for lacking the agents' builds for other systems.
install(`${root}test/agents/programs`, ['install', '--no-save']);

// Some of the agents need a newer Node than Reprise does.
const newerNode = `${root}test/agents/programs/node`;
if (parseInt(process.versions.node, 10) < 24 && !existsSync(`${newerNode}/bin/node`)) {
  const {status} = spawnSync(
    'micromamba',
    ['create', '-q', '-y', '-p', newerNode, '-c', 'conda-forge', 'nodejs=24'],
    {stdio: 'inherit'},
  );
  if (status !== 0) {
    console.error('The agent tests need Node 24: run them with it, or install micromamba, which fetches it.');
    process.exit(1);
  }
}

if (process.argv.includes('--install-only')) process.exit(0);

process.exit(runWithLoopbackOnly(['node_modules/.bin/ava', ...process.argv.slice(2)]));
