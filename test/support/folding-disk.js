// A ProjectOnDisk whose checkpoints are taken and restored by a process to which the project's disk folds case.
// The test itself sees the names as they are spelled. With REPRISE_FOLDING_DISK, a folder on a real such disk is used.
import {execFileSync, fork} from 'node:child_process';
import {once} from 'node:events';
import {mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import which from 'which';
import {ProjectOnDisk} from './project-on-disk.js';
import {scratchFolder} from './scratch-folder.js';

const REAL = process.env.REPRISE_FOLDING_DISK;
const self = fileURLToPath(import.meta.url);

let compiled;

function writeLibrary(path) {
  if (compiled) return writeFileSync(path, compiled, {mode: 0o755});
  execFileSync('cc', ['-shared', '-fPIC', '-w', '-o', path, self.replace(/js$/, 'c'), '-ldl']);
  compiled = readFileSync(path);
}

/** With `composes`, git lists names composed, as on macOS. */
export async function foldingDisk(t, {composes = false} = {}) {
  const folder = scratchFolder(t);
  const root = REAL ? mkdtempSync(join(REAL, 'project-')) : join(folder, 'project');
  const env = {PATH: process.env.PATH};
  if (REAL) t.teardown(() => rmSync(root, {recursive: true}));
  else {
    const library = join(folder, 'folding-disk.so');
    writeLibrary(library);
    const settings = `LD_PRELOAD='${library}' FOLDING_ROOT='${root}' ${composes ? 'FOLDING_COMPOSES=1' : ''}`;
    writeFileSync(join(folder, 'git'), `#!/bin/sh\n${settings} exec '${which.sync('git')}' "$@"\n`, {
      mode: 0o755,
    });
    Object.assign(env, {LD_PRELOAD: library, FOLDING_ROOT: root, PATH: `${folder}:${env.PATH}`});
  }
  if (composes) {
    mkdirSync(join(folder, 'data/git'), {recursive: true});
    writeFileSync(join(folder, 'data/git/config'), '[core]\n\tprecomposeunicode = true\n');
  }
  const child = fork(self, [folder, root], {env, execArgv: []});
  t.teardown(() => child.disconnect());
  const disk = await ProjectOnDisk.in(folder, {root});
  for (const method of ['checkpoint', 'plan', 'carryOut', 'restore', 'undo', 'finish', 'held'])
    disk[method] = async (...args) => {
      child.send({method, args});
      const [{result, error}] = await once(child, 'message');
      if (error) throw new Error(error);
      return result;
    };
  disk.rename = (from, to) => renameSync(disk.at(from), disk.at(to));
  disk.texts = () => Object.fromEntries(disk.look().map(([path, , text]) => [path, text]));
  return disk;
}

if (process.argv[1] === self) {
  const opening = ProjectOnDisk.in(process.argv[2], {root: process.argv[3]});
  process.on('message', async ({method, args}) =>
    process.send(
      await (await opening)[method](...args).then(
        result => ({result}),
        ({stack}) => ({error: stack}),
      ),
    ),
  );
}
