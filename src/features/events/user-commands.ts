/** Runs the commands of the `on.*` settings. An event reaches one only as JSON on its stdin, so an agent's words stay text. */
import {homedir} from 'node:os';
import {failureLine} from '../../base/failure-line.js';
import {excerpt} from '../../base/printable.js';
import {paneEnvironment} from '../../mux/launch/environment.js';
import type {Mux} from '../../mux/mux.js';
import {lastUsed} from '../../mux/view/tab-views.js';
import {isFolder} from '../../platform/paths.js';
import {runBriefly} from '../../platform/run-briefly.js';
import type {Occurrence} from './pane-events.js';

export type OnSetting = 'on.blocked' | 'on.done' | 'on.error' | 'on.limit';

const TIMEOUT_MS = 10_000;
const MOST_AT_ONCE = 4;

export class UserCommands {
  /** While commands are slow, only the latest event of each pane and kind waits for one. */
  readonly #waiting = new Map<string, {setting: OnSetting; occurrence: Occurrence}>();
  readonly #running = new Set<string>();
  /** The commands whose failure has been shown, and which have not worked since. */
  readonly #failing = new Set<string>();

  constructor(
    private readonly mux: Pick<Mux, 'config' | 'problems' | 'jobs' | 'viewers' | 'socket'>,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {}

  run(setting: OnSetting, occurrence: Occurrence): void {
    if (!this.mux.config.settings[setting]?.trim()) return;
    this.#waiting.set(`${occurrence.pane.id} ${setting}`, {setting, occurrence});
    this.#startWaiting();
  }

  #startWaiting(): void {
    const {jobs} = this.mux;
    for (const [key, {setting, occurrence}] of this.#waiting) {
      if (this.#running.size >= MOST_AT_ONCE || jobs.isStopped) return;
      if (this.#running.has(key)) continue;
      this.#waiting.delete(key);
      this.#running.add(key);
      const job = {
        what: `the command of ${setting} is running`,
        onRestart: 'wait',
        onStop: 'cancel',
      } as const;
      void jobs
        .run(job, signal => this.#runOne(setting, occurrence, signal))
        // Only the server's stopping makes it fail.
        .catch(() => undefined)
        .then(() => {
          this.#running.delete(key);
          this.#startWaiting();
        });
    }
  }

  async #runOne(setting: OnSetting, {pane, event}: Occurrence, signal: AbortSignal): Promise<void> {
    const {config, problems, viewers, socket} = this.mux;
    const command = config.settings[setting] ?? '';
    // A desktop notification needs the display of the session that the user is in now.
    const env = lastUsed(viewers)?.client.caller.env ?? pane.launcher.env;
    const {status, timedOut, stderr} = await runBriefly('/bin/sh', ['-c', command], {
      env: paneEnvironment(env, config.agents, {
        pane: pane.id,
        socket,
        sshAgent: pane.workspace.sshAgent.path,
      }),
      cwd: [event.project, homedir()].find(isFolder) ?? '/',
      input: `${JSON.stringify(event)}\n`,
      timeoutMs: this.timeoutMs,
      signal,
    });
    if (status === 0) this.#failing.delete(command);
    if (status === 0 || this.#failing.has(command)) return;
    this.#failing.add(command);
    const how = timedOut
      ? `was ended after ${this.timeoutMs / 1000} s`
      : status === null
        ? 'failed'
        : `exited with status ${status}`;
    problems.report(`The command of ${setting} ${how}`, {quoting: excerpt(failureLine(stderr))});
  }
}
