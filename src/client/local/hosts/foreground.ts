import {isatty} from 'node:tty';
import type {SshOptions} from '../../../hosts/ssh.js';

/** A banner may say how to log in, so someone at a terminal sees it. A script's stderr gets only the reason for a failure. */
export const inForeground = (role: SshOptions['role']): SshOptions => ({
  env: process.env,
  role,
  isForeground: true,
  said: isatty(2) ? line => void process.stderr.write(`${line}\n`) : undefined,
});
