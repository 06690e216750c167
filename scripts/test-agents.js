// Installs the pinned agents, and runs their tests with loopback as the only network. Linux only.
import {spawnSync} from 'node:child_process';
import {existsSync} from 'node:fs';
import {dirname} from 'node:path';
import {fileURLToPath} from 'node:url';
import {install} from './install.js';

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

const namespace = [['--net'], ['--map-root-user', '--net']].find(
  flags => spawnSync('unshare', [...flags, 'ip', 'link', 'set', 'lo', 'up']).status === 0,
);
if (!namespace) {
  console.error(
    'The agent tests run only in a network namespace: they need Linux, unshare and ip, as root or with user namespaces.',
  );
  process.exit(1);
}

const env = {
  PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`,
  LANG: 'C.UTF-8',
  REPRISE_TEST_AGENTS: '1',
};
const script = 'ip link set lo up && exec node_modules/.bin/ava "$@"';
const {status} = spawnSync('unshare', [...namespace, 'sh', '-c', script, 'sh', ...process.argv.slice(2)], {
  cwd: root,
  env,
  stdio: 'inherit',
});
process.exit(status ?? 1);
