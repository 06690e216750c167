// A multiplexer on a 200x50 terminal, seen from outside: only its bytes are read, so any can be measured. Linux only.
import {execFileSync, spawn} from 'node:child_process';
import {readdirSync, readFileSync} from 'node:fs';
import {text} from 'node:stream/consumers';
import {setTimeout as delay} from 'node:timers/promises';
import which from 'which';
import {Pty} from '../../dist/terminal/pty.js';
import {killFamily, NO_NETWORK} from '../../test/support/sandbox.js';

export const PROMPT = '§';
const DONE = '¶';
/** Each is typed once, so that a repaint is not taken for an echo. */
const KEYS = Array.from({length: 130}, (_, at) => String.fromCodePoint(0x400 + at));
const PATIENCE_MS = 120_000;
const ANSWERS = {
  '\x1b[c': '\x1b[?62;22c',
  '\x1b[>c': '\x1b[>1;10;0c',
  '\x1b]10;?': '\x1b]10;rgb:eeee/eeee/eeee\x1b\\',
  '\x1b]11;?': '\x1b]11;rgb:0000/0000/0000\x1b\\',
};

function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return ''; // It has ended.
  }
}

/** In proportion, so that what processes share counts once. */
export const megabytesOf = pid =>
  Number(/^Pss:\s*(\d+)/m.exec(procFile(pid, 'smaps_rollup'))?.[1] ?? 0) / 1024;

/** Gives a sandbox the plainest shell, and the peers as much history as Reprise is measured with. */
export function furnish(box) {
  const {home} = box;
  Object.assign(box.env, {
    SHELL: '/bin/sh',
    PS1: `${PROMPT} `,
    XDG_RUNTIME_DIR: home,
    TMUX_TMPDIR: home,
    TMPDIR: home,
  });
  box.write('../.profile', `PS1='${PROMPT} '\nPATH=${box.env.PATH}\n`);
  box.write('../.tmux.conf', 'set -g history-limit 10000\nset -g default-command /bin/sh\n');
  box.write('../.config/zellij/config.kdl', 'show_startup_tips false\nshow_release_notes false\n');
  return box;
}

export function installedPeers() {
  return ['tmux', 'zellij'].flatMap(name => {
    const program = which.sync(name, {nothrow: true});
    if (!program) console.log(`${name} is not on PATH`);
    return program ? {label: execFileSync(program, ['-V'], {encoding: 'utf8'}).trim(), argv: [program]} : [];
  });
}

export class Observed {
  #box;
  #pty;
  #awaited;
  #seen = Buffer.alloc(0);

  /** `startMs` is the time until it shows `mark`. */
  static async start(box, argv, mark = PROMPT) {
    const began = performance.now();
    const observed = new Observed(box, argv);
    box.beforeRemoval(() => observed.kill());
    observed.startMs = (await observed.shows(mark)) - began;
    await delay(1000);
    return observed;
  }

  constructor(box, argv) {
    const [file, ...args] = [...NO_NETWORK, ...argv];
    this.#box = box;
    this.#pty = new Pty({
      file,
      args,
      cwd: box.project,
      env: box.env,
      size: {cols: 200, rows: 50},
      onData: data => this.#read(data),
      onExit() {},
    });
  }

  get megabytes() {
    return this.#sum(megabytesOf);
  }

  get cpuMs() {
    const threadMs = (pid, thread) => Number(procFile(pid, `task/${thread}/schedstat`).split(' ')[0]) / 1e6;
    return this.#sum(pid =>
      readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + threadMs(pid, thread), 0),
    );
  }

  /** What the system has had to write to the disk for it, in whole pages. */
  get bytesWritten() {
    return this.#sum(pid => Number(/^write_bytes: (\d+)/m.exec(procFile(pid, 'io'))?.[1] ?? 0));
  }

  /** Counts its calls that wait for the disk, with strace, which slows it meanwhile. A file opened for synced writes counts too. */
  async syncsIn(ms) {
    const calls = 'trace=fsync,fdatasync,sync_file_range,syncfs,openat';
    const strace = spawn('strace', ['-f', '-e', calls, ...this.#own().flatMap(pid => ['-p', pid])]);
    const traced = text(strace.stderr);
    await delay(ms);
    strace.kill();
    return (await traced).match(/\b(f|fdata)?sync\w*\(|O_D?SYNC/g)?.length ?? 0;
  }

  type(text) {
    this.#pty.write(Buffer.from(text));
  }

  /** Resolves to the moment at which `mark` next arrives. */
  shows(mark) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${mark} never appeared`)), PATIENCE_MS);
      this.#seen = Buffer.alloc(0);
      this.#awaited = {mark, found: () => (resolve(performance.now()), clearTimeout(timer))};
    });
  }

  /** The time from typing something until `mark` arrives. */
  async timed(text, mark) {
    const [shown, began] = [this.shows(mark), performance.now()];
    this.type(text);
    return (await shown) - began;
  }

  cat(path) {
    return this.timed(`cat ${path}; printf '\\302\\266\\n'\r`, DONE);
  }

  async prefix(key) {
    this.type('\x02');
    await delay(100);
    this.type(key);
    await delay(600);
  }

  /** How long each key takes to be echoed, for as long as there are keys and `goOn` holds. */
  async echoes(goOn = () => true) {
    const times = [];
    for (const key of KEYS) {
      times.push(await this.timed(key, key));
      await delay(25);
      if (!goOn()) break;
    }
    return times;
  }

  /** Ends all that runs in its sandbox at once. */
  async kill() {
    await killFamily(...this.#processes());
  }

  #read(data) {
    const seen = Buffer.concat([this.#seen, data]);
    if (this.#awaited && seen.includes(this.#awaited.mark)) this.#awaited = this.#awaited.found();
    this.#seen = seen.subarray(-32);
    for (const [query, answer] of Object.entries(ANSWERS)) if (data.includes(query)) this.type(answer);
  }

  #processes() {
    const pids = readdirSync('/proc').map(Number).filter(Boolean);
    return pids.filter(pid => `\0${procFile(pid, 'environ')}`.includes(`\0HOME=${this.#box.home}\0`));
  }

  #own() {
    return this.#processes().filter(pid => !/^(sh|cat|perl)$/m.test(procFile(pid, 'comm')));
  }

  #sum(figureOf) {
    return this.#own().reduce((sum, pid) => sum + figureOf(pid), 0);
  }
}
