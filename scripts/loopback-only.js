// Real agents run only where nothing but the mock model can be reached. Linux only.
import {spawnSync} from 'node:child_process';
import {dirname} from 'node:path';
import {fileURLToPath} from 'node:url';

/** Runs a program in the repository, with loopback as its only network and a clean environment. Returns its status. */
export function runWithLoopbackOnly(argv) {
  const namespace = [['--net'], ['--map-root-user', '--net']].find(
    flags => spawnSync('unshare', [...flags, 'ip', 'link', 'set', 'lo', 'up']).status === 0,
  );
  if (!namespace) {
    console.error(
      'Real agents run only in a network namespace: that needs Linux, unshare and ip, as root or with user namespaces.',
    );
    return 1;
  }
  const script = 'ip link set lo up && exec "$@"';
  const {status} = spawnSync('unshare', [...namespace, 'sh', '-c', script, 'sh', ...argv], {
    cwd: fileURLToPath(new URL('..', import.meta.url)),
    env: {
      PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`,
      LANG: 'C.UTF-8',
      REPRISE_TEST_AGENTS: '1',
    },
    stdio: 'inherit',
  });
  return status ?? 1;
}
