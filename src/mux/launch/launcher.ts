/** Starts a pane's programs, and decides what follows when one ends. */
import {setTimeout as delay} from 'node:timers/promises';
import {asksForValue} from '../../agents/doubtful-word.js';
import type {Environment} from '../../base/environment.js';
import {Failure} from '../../base/failure.js';
import type {Launch} from '../../base/handle.js';
import {STATUSES} from '../../base/status.js';
import {log} from '../../storage/log.js';
import type {Exit} from '../../terminal/pty.js';
import type {Pane} from '../pane/pane.js';
import {type InheritedProgram, Program} from '../pane/program.js';
import {takingValue} from '../tracking/first-prompt.js';
import {type Question, ResumeChoice} from './choice.js';
import {describeExit, wasKilled} from './ending.js';
import {paneEnvironment} from './environment.js';
import {type Attempt, isShell, NEW, type Plan, planLaunch} from './plan.js';
import {processShortage, shortageFor, whyNotStarted} from './shortage.js';
import {reportUnstarted, withdrawUnstarted} from './unstarted.js';

/** How long a command waits for a launch to be decided. One that must probe a version goes on behind it. */
const DECISION_MS = 200;
export const STARTED = STATUSES.filter(status => status !== 'starting');

export type StartOptions = Partial<Omit<Attempt, 'overtaken'>> & {
  /** An agent waits its turn among others. */
  queued?: boolean;
  /** Nothing is done before this. */
  after?: Promise<void>;
};

function refuseFor(shortage: string | undefined): void {
  if (shortage !== undefined) throw new Failure(shortage);
}

export class Launcher {
  program: Program | undefined;
  launch: Launch = NEW;
  choice: ResumeChoice | undefined;
  /** Resolves when the launch under way has been decided. */
  decided: Promise<void> = Promise.resolve();
  /** Why the last launch started nothing. */
  failure: string | undefined;
  /** Of the last launch. They hold a first prompt and the user's answer, which the record does not. */
  #options: StartOptions = {};
  /** Changes whenever a launch under way is overtaken. */
  #turn = 0;

  constructor(
    private readonly pane: Pane,
    /** The environment of the client that opened or revived the pane. */
    readonly env: Environment,
    /** The program now in the pane follows an earlier one, so how it came back is worth a badge. */
    public returned: boolean,
  ) {}

  /** A one-off command may not be safe to run twice, so it waits for the user. */
  async revive(after?: Promise<void>): Promise<void> {
    const {pane} = this;
    if (pane.record.kind !== 'command' || isShell(pane) || !pane.words?.length)
      return this.start({queued: true, after, policy: pane.server.config.settings.resume});
    pane.status.ended();
    pane.note(`press Enter to run again: ${pane.commandLine}`);
  }

  inherit(program: InheritedProgram): void {
    const agent = program.plan.runs === 'agent' ? program.run : undefined;
    this.program = new Program(
      this.pane,
      {...program.plan, agent},
      (exit, own) => void this.#ended(exit, own),
      program,
    );
  }

  async start(options: StartOptions = {}): Promise<void> {
    this.pane.status.set('starting');
    this.pane.server.worktrees.survey([this.pane.record.cwd]);
    [this.failure, this.#options] = [undefined, options];
    this.decided = this.#decide(++this.#turn, options).catch((error: unknown) => this.#failed(error));
    await Promise.race([this.decided, delay(DECISION_MS)]);
  }

  /** Repeats a launch that started nothing. */
  retry(): Promise<void> {
    return this.start(this.#options);
  }

  /** Ends whatever runs here, lets `change` edit the record, and launches from that. */
  async relaunch(change?: () => void | Promise<void>): Promise<void> {
    const {program} = this;
    if (this.failure !== undefined && !change) return this.retry();
    this.pane.status.set('starting');
    const turn = this.abandon();
    this.program = undefined;
    await program?.dismiss();
    if (turn !== this.#turn) return;
    if (program) this.#clearAway();
    await change?.();
    if (turn !== this.#turn) return;
    this.returned = true;
    await this.start();
  }

  /** Gives up any launch that is under way. */
  abandon(): number {
    this.choice?.erase();
    this.choice = this.failure = undefined;
    return ++this.#turn;
  }

  /** Makes the record a shell's. Its conversation is set aside, to be reopened only on request. */
  leaveAgent(): void {
    const {record, binding} = this.pane;
    binding.close();
    binding.switchTo(undefined);
    Object.assign(record, {kind: 'shell', agent: undefined, home: undefined});
    [this.launch, this.returned] = [NEW, false];
  }

  async #decide(turn: number, {queued, after, policy = 'always', ...attempt}: StartOptions): Promise<void> {
    const {pane} = this;
    const {server, workspace} = pane;
    const overtaken = (): boolean => turn !== this.#turn;
    if (after) await after;
    if (overtaken()) return;
    // With no descriptors to read an agent's store, its conversation would be taken for gone.
    refuseFor(shortageFor(1));
    const env = paneEnvironment(
      (pane.record.kind === 'agent' && pane.setup.env) || this.env,
      server.config.agents,
      {
        pane: pane.id,
        socket: server.socket,
        sshAgent: workspace.sshAgent.path,
      },
    );
    const planning = planLaunch(pane, env, {...attempt, policy, overtaken});
    if (queued && workspace.shows(pane)) server.launchQueue.holdFor(planning);
    const plan = await planning;
    if (overtaken()) return;
    this.launch = plan.launch;
    for (const note of plan.notes) pane.note(note);
    server.changed();
    // What was typed ahead for an agent must not be run by the shell that stands in for it.
    if (plan.runs === 'stand-in') pane.input.drop();
    if (plan.question) this.#ask(plan.question, {policy, refusal: attempt.refusal});
    else if (!queued || !plan.agent) this.#spawn(plan);
    else {
      server.launchQueue.add({
        isVisible: () => workspace.shows(pane),
        start: ready => {
          if (!overtaken()) this.#spawn(plan);
          void pane.status.waitFor(STARTED).then(ready);
        },
      });
    }
  }

  #ask(question: Question, attempt: StartOptions): void {
    const {pane} = this;
    pane.input.drop();
    pane.status.set('blocked');
    for (const difference of question.differences) pane.note(`not as it was: ${difference}`);
    this.choice = new ResumeChoice(
      question,
      text => pane.output.write(Buffer.from(text)),
      answer => {
        this.abandon();
        void this.start({...attempt, answer});
      },
    );
  }

  #spawn(plan: Plan): void {
    try {
      refuseFor(shortageFor(1) ?? processShortage());
      this.program = new Program(this.pane, plan, (exit, own) => void this.#ended(exit, own));
    } catch (error) {
      this.#failed(error);
      return;
    }
    withdrawUnstarted(this.pane);
    if (plan.agent) this.pane.turns.agentStarted();
    this.pane.input.release();
    this.pane.server.redraw();
  }

  async #ended(exit: Exit, own: boolean): Promise<void> {
    const {program, pane} = this;
    const turn = this.#turn;
    if (!program) return;
    const {runs, launch, agent} = program.plan;
    const failedToStart = !own && !wasKilled(exit) && !program.watch?.wasReady;
    const failedToResume = failedToStart && launch.outcome === 'resumed';
    this.program = undefined;
    await program.watch?.finish(exit.signal === 0 && !failedToResume ? program.lastWords : '');
    if (turn !== this.#turn) return;
    if (own && (runs === 'shell' || runs === 'stand-in')) return pane.workspace.closePanes([pane]);
    const flag = failedToStart ? agent?.leftOut?.flag : undefined;
    const wantsValue = flag !== undefined && asksForValue(program.lastWords, flag);
    if (wantsValue) pane.setup.launched(takingValue(pane.setup.current, flag));
    this.#clearAway();
    if (wantsValue) return this.start({answer: 'resume'});
    const failure = [`it ${describeExit(exit)}`, program.lastLine].filter(Boolean).join(', saying: ');
    if (failedToResume) return this.start({answer: 'resume', failure});
    // The same changes would fail again at each Enter, so the user is offered a start without them.
    if (failedToStart && agent && Object.keys(pane.setup.current.changes).length > 0)
      return this.start({refusal: failure});
    if (!own || runs !== 'agent') {
      this.#stayEnded(describeExit(exit));
      return;
    }
    pane.status.ended();
    this.leaveAgent();
    await this.start();
  }

  #clearAway(): void {
    void this.pane.turns.end();
    this.pane.title = '';
    this.pane.binding.close();
    this.pane.output.programEnded();
  }

  #failed(error: unknown): void {
    this.failure = error instanceof Failure ? error.message : whyNotStarted(error);
    reportUnstarted(this.pane, this.failure);
    try {
      this.#stayEnded(`could not start: ${this.failure}`);
    } catch (fault) {
      // The note needs the pane's scrollback, which may not be readable for the same cause.
      log(fault);
    }
  }

  #stayEnded(how: string): void {
    const {pane} = this;
    pane.binding.close();
    pane.status.ended();
    pane.input.drop();
    pane.note(`${how} · Enter relaunches, ${pane.server.config.settings.prefix} x closes`);
    pane.server.redraw();
  }
}
