/** All that Reprise asks of a system and that systems answer differently. `current.ts` picks the side that runs. */

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** This process group is in the foreground of the process's terminal. */
  foreground: number;
  /** The time may be up to the platform's `startGrainMs` too early. */
  startedAt: number;
  /** These words can name a program but never run it again, since macOS splits an argument that holds a space. */
  argv: string[];
}

export interface ProcessTable {
  /** Returns undefined for a process that has ended. */
  find(pid: number): ProcessInfo | undefined;
  childrenOf(pid: number): ProcessInfo[];
}

/** How a process was started. What the system does not tell is absent, and never guessed. */
export interface Invocation {
  /** It is in the middle of an exec, or has ended, so nothing else is given. */
  isChanging?: true;
  argv?: string[];
  env?: Record<string, string>;
  /** If the process wrote a title over its arguments, they took this many bytes, with a NUL after each. */
  erasedBytes?: number;
}

/** What decides which processes and files a process can see. */
export interface ProcessView {
  host: string;
  /** Identifies one boot of one system. A time namespace counts as another, since it shifts every starting time. */
  boot: string;
  pids: string;
  mounts: string;
}

export interface Platform {
  /** agents.json uses the same names. */
  readonly name: 'linux' | 'darwin';
  /** Whether git can list names in Unicode's composed form, whichever form the disk has. */
  readonly gitComposesNames: boolean;
  /** Processes' starting times are rounded down to this unit. */
  readonly startGrainMs: number;
  /** The program that opens a link or a file. */
  readonly opener: string;

  /** Resolves to undefined for a process that has ended. This and the two lists reject if the system cannot be asked. */
  processInfo(pid: number): Promise<ProcessInfo | undefined>;
  allProcesses(): Promise<ProcessInfo[]>;
  /** The table has at least the processes with a terminal, as they were at most `maxAgeMs` ago. */
  terminalProcesses(maxAgeMs: number): Promise<ProcessTable>;
  isRunning(pid: number): boolean;
  invocationOf(process: ProcessInfo): Promise<Invocation>;
  /** Returns no arguments where the system does not give them. */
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
  /** Finds the pid under which a container's process is listed here, from the pid that it has inside. */
  findInContainer(ownPid: number, identity: string, view?: ProcessView): number | undefined;
  /** Returns false where a listed pid may mean another process to `kill`. */
  listsOwnPids(): boolean;
  ownProcessView(): ProcessView;
  /** Whether every process that has this host, boot and pid namespace is listed here. */
  wouldBeListed(view: ProcessView): boolean;

  /** Why the git at this path must not be run, with the remedy after a semicolon. */
  gitObstacle(file: string): string | undefined;
  /** Whether addons that are published for this system and processor work on its C library. */
  fitsPrebuiltAddons(): boolean;
  /** What the programs of a server that starts in this environment will lack. */
  sessionWarning(env: NodeJS.ProcessEnv): string | undefined;
}
