/** What the system knows about the programs in a pane. */
import {execFile} from 'node:child_process';
import {readlinkSync} from 'node:fs';
import {basename} from 'node:path';
import {promisify} from 'node:util';
import {processInfo} from './process-table.js';

const SHELLS = new Set([
  'sh',
  'bash',
  'zsh',
  'fish',
  'dash',
  'ash',
  'ksh',
  'mksh',
  'tcsh',
  'csh',
  'nu',
  'elvish',
  'xonsh',
  'pwsh',
]);

/** True for a shell that reads commands from its terminal, as opposed to one that runs a script. */
export function isInteractiveShell([program = '', ...args]: readonly string[]): boolean {
  return SHELLS.has(basename(program).replace(/^-/, '')) && args.every(arg => arg.startsWith('-'));
}

/** A shell started inside the pane's shell is where the user now is. Any other job may only be visiting its folder. */
async function innermostShell(pid: number): Promise<number> {
  const job = await processInfo((await processInfo(pid))?.foreground ?? pid);
  return job && isInteractiveShell(job.argv) ? job.pid : pid;
}

/** Undefined once the process has ended. */
export async function currentFolder(pid: number): Promise<string | undefined> {
  try {
    if (process.platform === 'linux') {
      // Between fork and exec, a new pane's process is still in the server's folder.
      const isForking =
        readlinkSync(`/proc/${pid}/exe`) === process.execPath &&
        readlinkSync(`/proc/${pid}/cwd`) === process.cwd();
      return isForking
        ? undefined
        : readlinkSync(`/proc/${await innermostShell(pid)}/cwd`).replace(/ \(deleted\)$/, '');
    }
    // On macOS a child inherits only the descriptors that it is given, so no pty leaks into lsof.
    const {stdout} = await promisify(execFile)(
      '/usr/sbin/lsof',
      ['-a', '-d', 'cwd', '-Fn', '-p', String(pid)],
      {timeout: 2000},
    );
    return /^n(.+)$/m.exec(stdout)?.[1];
  } catch {
    return undefined;
  }
}
