// Attaches on a pseudo-terminal until the files that are named exist, and then stops the server.
import {spawnSync} from 'node:child_process';
import {existsSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import {fileURLToPath} from 'node:url';
import {Pty} from '../../dist/terminal/pty.js';

const LONGEST_MS = 10_000;
const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

let hasEnded = false;
const client = new Pty({
  file: process.execPath,
  args: [cli],
  cwd: process.cwd(),
  env: process.env,
  size: {cols: 80, rows: 24},
  // The first pane waits for the terminal to say what it is.
  onData: data => data.includes('\x1b[c') && client.reply('\x1b[?62;22c'),
  onExit: () => (hasEnded = true),
});
const isKept = () => process.argv.slice(2).every(existsSync);
while (!hasEnded && !isKept() && performance.now() < LONGEST_MS) await delay(20);
spawnSync(process.execPath, [cli, 'kill-server']);
await client.end(1000);
