/** Tells one process from every other, as far as this process's view of the system allows. */
import {platform} from './current.js';
import type {Vantage} from './platform.js';

export type {Vantage};

/** Tells a live process from a later one with the same pid. Undefined if it has ended. */
export const processIdentity = (pid: number | 'self'): string | undefined => platform.processIdentity(pid);

/** The pid by which a process is listed here. It is another than its own if it runs in a container below this one. */
export const findProcess = (ownPid: number, identity: string, vantage?: Vantage): number | undefined =>
  processIdentity(ownPid) === identity ? ownPid : platform.findInContainer(ownPid, identity, vantage);

/** Empty where the system does not tell. */
export const argumentsOf = (pid: number): string[] => platform.argumentsOf(pid);

/** A pid namespace that has no /proc of its own lists pids that mean other processes to `kill`. */
export const listsOwnPids = (): boolean => platform.listsOwnPids();

export const ownVantage = (): Vantage => platform.ownVantage();

/** Whether a process with that vantage has surely ended if `findProcess` does not find it. */
export const wouldBeListed = (vantage: Vantage): boolean => platform.wouldBeListed(vantage);
