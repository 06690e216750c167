/** All that Reprise asks of a system and that systems answer differently. `current.ts` picks the side that runs. */

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The group that has its terminal. */
  foreground: number;
  /** Up to the platform's `startGrainMs` before the true time. */
  startedAt: number;
  /** Good for naming a program, never for running it again: macOS splits an argument that holds a space. */
  argv: string[];
}

export interface ProcessTable {
  /** Undefined once it has ended. */
  find(pid: number): ProcessInfo | undefined;
  childrenOf(pid: number): ProcessInfo[];
}

/** How a process was started. What the system does not tell is absent, and never guessed. */
export interface Invocation {
  argv?: string[];
  env?: Record<string, string>;
  /** If it has written a title over its arguments: the bytes that they took, with a NUL after each. */
  erasedBytes?: number;
}

/** What decides which processes and files a process can see. */
export interface Vantage {
  host: string;
  /** One run of one system. A time namespace counts as another, since it shifts every process's starting time. */
  boot: string;
  pids: string;
  mounts: string;
}

export interface Platform {
  /** As agents.json names it. */
  readonly name: 'linux' | 'darwin';
  /** Whether git can list names in Unicode's composed form, whichever form the disk has. */
  readonly gitComposesNames: boolean;
  /** The unit in which starting times are told. */
  readonly startGrainMs: number;
  /** The program that opens a link or a file. */
  readonly opener: string;

  /** Undefined once it has ended. This and the two lists reject if the system cannot be asked. */
  processInfo(pid: number): Promise<ProcessInfo | undefined>;
  allProcesses(): Promise<ProcessInfo[]>;
  /** At least those that have a terminal, as they were at most `maxAgeMs` ago. */
  terminalProcesses(maxAgeMs: number): Promise<ProcessTable>;
  isRunning(pid: number): boolean;
  invocationOf(process: ProcessInfo): Promise<Invocation>;
  /** Empty where the system does not tell. */
  argumentsOf(pid: number): string[];
  /** Where asking is costly, a call with the same `stamp` as the last gets the same answer. */
  folderOf(process: ProcessInfo, stamp?: string): Promise<string | undefined>;
  /** The process that has locked a file for writing. Rejects if the system cannot be asked. */
  lockerOf(path: string): Promise<number | undefined>;
  /** The descriptors of this process that are the master ends of ptys, and that a child would inherit. */
  ptyMasters(): number[];
  /** Whether a process is at its limit of open files. False where the system does not tell. */
  isOutOfDescriptors(pid: number): boolean;

  /** Tells a live process from a later one with the same pid. Undefined if it has ended. */
  processIdentity(pid: number | 'self'): string | undefined;
  /** The pid by which a process is listed here, if that is another than its own. */
  findInContainer(ownPid: number, identity: string, vantage?: Vantage): number | undefined;
  /** False where a listed pid may mean another process to `kill`. */
  listsOwnPids(): boolean;
  ownVantage(): Vantage;
  /** Whether every process with that vantage is listed here. */
  wouldBeListed(vantage: Vantage): boolean;

  /** Why the git at this path must not be run, with the remedy after a semicolon. */
  gitObstacle(file: string): string | undefined;
  /** Whether addons that are published for this system and processor work on its C library. */
  fitsPrebuiltAddons(): boolean;
  /** What the programs of a server that starts in this environment will lack. */
  sessionWarning(env: NodeJS.ProcessEnv): string | undefined;
}
