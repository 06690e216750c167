/** Installs this very build on a host, from a tarball that goes over the link. */
import {execFile} from 'node:child_process';
import {readFileSync} from 'node:fs';
import {promisify} from 'node:util';
import {Cancelled, Failure, messageOf} from '../../../base/failure.js';
import {surveyOf} from '../../../hosts/survey.js';
import {within} from '../../../base/within.js';
import {installScript, type Way} from '../../../hosts/scripts.js';
import {Ssh} from '../../../hosts/ssh.js';
import {packaged} from '../../../storage/paths.js';
import {VERSION} from '../../../storage/version.js';
import {canAsk, confirm} from '../../shell-io.js';
import {inForeground} from './foreground.js';

export const INSTALL_QUESTION = `Install Reprise ${VERSION} there with npm, under ~/.local?`;

const LAST_OUTPUT_MS = 1000;

/** `npm pack` would run the package's build, whose scripts an installation does not have. */
async function tarball(): Promise<Buffer> {
  const {files} = JSON.parse(readFileSync(packaged('package.json'), 'utf8')) as {files: string[]};
  // npm drops the first part of each path, which is here the dot.
  const parts = [...new Set(['package.json', ...files].map(pattern => `./${pattern.split('/')[0] ?? ''}`))];
  // The bytecode fits only this machine's Node. macOS would add a file of attributes for each one.
  const args = ['-czf', '-', '--exclude', '*.cache', '-C', packaged(''), ...parts];
  const options = {
    encoding: 'buffer',
    maxBuffer: Infinity,
    env: {...process.env, COPYFILE_DISABLE: '1'},
  } as const;
  const {stdout} = await promisify(execFile)('tar', args, options).catch((error: unknown) => {
    throw new Failure(`this installation cannot be packed: ${messageOf(error)}`);
  });
  return stdout;
}

export async function install(host: string, way: Way): Promise<void> {
  const packed = await tarball();
  process.stderr.write(`Installing Reprise ${VERSION} on ${host}. npm there must reach its registry…\n`);
  const said = (line: string): void => void process.stderr.write(`  ${line}\n`);
  const ssh = new Ssh(host, installScript(way), {...inForeground('command'), said});
  const reported = new Promise<boolean>(resolve =>
    ssh.readReports(report => {
      if (report.is === 'installed' || report.is === 'failed')
        resolve(report.is === 'installed' && report.hasSucceeded);
      return false;
    }),
  );
  ssh.stdin.end(packed);
  const hasSucceeded = await Promise.race([reported, ssh.ended.then(() => within(LAST_OUTPUT_MS, reported))]);
  // ssh would wait for any job that a start-up file has left running.
  await within(LAST_OUTPUT_MS, ssh.ended);
  ssh.stop();
  if (!hasSucceeded) throw new Failure(`Reprise was not installed on ${host}: ${await ssh.ended}`);
  process.stderr.write(`Installed. To type "reprise" on ${host} itself, have ~/.local/bin on its PATH.\n`);
}

/** The `install` command. It also replaces a build that can talk to this one. */
export async function installCommand(host: string, {isAgreed}: {isAgreed: boolean}): Promise<void> {
  const survey = await surveyOf(host, inForeground('command'));
  if (!survey.way) throw survey;
  if (!isAgreed && !canAsk())
    throw new Failure(`${INSTALL_QUESTION} There is no terminal to ask on; add --yes to go ahead`);
  if (!isAgreed && !(await confirm(INSTALL_QUESTION))) throw new Cancelled();
  await install(host, survey.way);
}
