/** Follows a script's reports from the login on, until the relay runs or is known not to. */
import {closeSync, openSync} from 'node:fs';
import {NotInstalled, Unreachable} from './failures.js';
import {type Report, SURVEY_SCRIPT} from './scripts.js';
import {Ssh, type SshOptions} from './ssh.js';

/** The second allows for three runs of a slow shell's start-up files. */
const PATIENCE_MS = {login: 20_000, script: 40_000};
const MAX_REPORTS = 50;

/** A login that may be waiting for the user has no time limit. */
function canPrompt(env: NodeJS.ProcessEnv): boolean {
  try {
    closeSync(openSync('/dev/tty', 'r'));
    return true;
  } catch {
    return Boolean(env['SSH_ASKPASS'] ?? env['DISPLAY']);
  }
}

export function untilReady(host: string, ssh: Ssh, {isForeground, env}: SshOptions): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<void>((resolve, reject) => {
    const allow = (ms: number, reason: string): void => {
      clearTimeout(timer);
      timer = setTimeout(() => reject(new Unreachable(host, reason)), ms).unref();
    };
    if (!isForeground || !canPrompt(env)) allow(PATIENCE_MS.login, 'it does not answer');
    const reports: Report[] = [];
    ssh.readReports(report => {
      if (reports.length === 0) allow(PATIENCE_MS.script, "its shell's start-up files do not finish");
      if (report.is === 'ready') resolve();
      else if (report.is === 'failed' || reports.push(report) > MAX_REPORTS)
        reject(new NotInstalled(host, reports));
      return report.is === 'ready';
    });
    void ssh.ended.then(reason => reject(new Unreachable(host, reason)));
  }).finally(() => clearTimeout(timer));
}

/** Finds out what the host has to install with, whether or not it has a Reprise. */
export async function surveyOf(host: string, options: SshOptions): Promise<NotInstalled> {
  const ssh = new Ssh(host, SURVEY_SCRIPT, options);
  const found = await untilReady(host, ssh, options).catch((error: unknown) => error as Error);
  ssh.release();
  if (found instanceof NotInstalled) return found;
  throw found ?? new Unreachable(host, 'it sent a malformed message');
}
