/** What the system knows about the programs in a pane. */
import {execFile} from 'node:child_process';
import {readFileSync, readlinkSync} from 'node:fs';
import {basename} from 'node:path';
import {promisify} from 'node:util';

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
function innermostShell(pid: number): number {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const foreground = Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[5]);
    const argv = readFileSync(`/proc/${foreground}/cmdline`, 'utf8').split('\0').slice(0, -1);
    return isInteractiveShell(argv) ? foreground : pid;
  } catch {
    return pid;
  }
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
        : readlinkSync(`/proc/${innermostShell(pid)}/cwd`).replace(/ \(deleted\)$/, '');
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
