// Fetches a git from before core.fsync and one that has reftable, for test/checkpoints/git-versions.test.js.
import {spawnSync} from 'node:child_process';
import {existsSync} from 'node:fs';
import {fileURLToPath} from 'node:url';

for (const version of ['2.35', '2.56']) {
  const folder = fileURLToPath(new URL(`../.gits/${version}`, import.meta.url));
  if (existsSync(`${folder}/bin/git`)) continue;
  const args = ['create', '-q', '-y', '-p', folder, '-c', 'conda-forge', `git=${version}`];
  if (spawnSync('micromamba', args, {stdio: 'inherit'}).status !== 0) {
    console.error(`Git ${version} could not be fetched. This needs micromamba.`);
    process.exit(1);
  }
}
