/** Runs the commands of the `on.*` settings. An event reaches one only as JSON on its stdin, so an agent's words stay text. */
import {homedir} from 'node:os';
import {failureLine} from '../../base/failure-line.js';
import type {Environment} from '../../base/environment.js';
import {excerpt} from '../../base/printable.js';
import {paneEnvironment} from '../../mux/launch/environment.js';
import type {Mux} from '../../mux/mux.js';
import type {Pane} from '../../mux/pane/pane.js';
import {lastUsed} from '../../mux/view/tab-views.js';
import {isFolder} from '../../platform/paths.js';
import {runBriefly} from '../../platform/run-briefly.js';
import {eventLine, type PaneEventListing} from '../../protocol/results/overview.js';
import type {OnSetting} from '../../settings/table.js';

interface Occurrence {
  event: PaneEventListing;
  /** A host's event has none. */
  pane?: Pane;
}

const TIMEOUT_MS = 10_000;
const MOST_AT_ONCE = 4;
/** A host could name panes without end. */
const MOST_WAITING_PER_HOST = 100;

export class UserCommands {
  /** While commands are slow, only the latest event of each pane and kind waits for one. */
  readonly #waiting = new Map<string, {setting: OnSetting; occurrence: Occurrence}>();
  readonly #running = new Set<string>();
  /** The commands whose failure has been shown, and which have not worked since. */
  readonly #failing = new Set<string>();

  constructor(
    private readonly mux: Pick<Mux, 'config' | 'problems' | 'jobs' | 'viewers' | 'listeners' | 'socket'>,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {}

  run(wanted: OnSetting, occurrence: Occurrence): void {
    const {settings} = this.mux.config;
    const setting = wanted === 'on.limit' && settings[wanted] === null ? 'on.error' : wanted;
    const {host} = occurrence.event;
    const waiting = [...this.#waiting.values()].filter(
      ({occurrence: {pane, event}}) => !pane && event.host === host,
    );
    if (!settings[setting]?.trim() || waiting.length >= MOST_WAITING_PER_HOST) return;
    this.#waiting.set(`${occurrence.event.pane} ${setting}`, {setting, occurrence});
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
    const {config, problems, viewers, listeners, socket} = this.mux;
    const command = config.settings[setting] ?? '';
    // A desktop notification needs the display of the session that the user is in now.
    const client = lastUsed(viewers)?.client ?? listeners.find(({caller}) => !caller.remote);
    const env = client?.caller.env ?? pane?.launcher.env ?? (process.env as Environment);
    const {status, timedOut, stderr} = await runBriefly('/bin/sh', ['-c', command], {
      env: paneEnvironment(env, config.agents, {
        pane: event.pane,
        socket,
        sshAgent: pane?.workspace.sshAgent.path ?? '',
      }),
      // A host must not choose the folder in which this machine's command runs.
      cwd: [...(pane ? [event.project] : []), homedir()].find(isFolder) ?? '/',
      input: eventLine(event),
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
