/** A conversation that has been found in an agent's store, with what the index has learned of it. */
import type {Source} from '../../agents/parsing/format.js';
import type {Setup} from '../../agents/setup.js';
import type {Environment} from '../../base/environment.js';
import {Failure} from '../../base/failure.js';
import type {Handle} from '../../base/handle.js';
import type {Summary} from '../../base/turn.js';
import type {Located} from '../../transcripts/jobs.js';
import type {Entry} from './digest-index.js';

export interface Found extends Located {
  summary: Summary;
  entry: Entry;
  /** The added folder in which it lies. */
  folder?: string;
}

/** A conversation that can be opened again. Its summary and its store have the folder in which that would be. */
export interface Reopenable extends Found {
  setup: Setup;
  /** The environment of the agent that has it open, if one has. */
  env: Environment | undefined;
}

export type Wanted = (source: Source, entry: Entry, title: string) => boolean;

/** Throws why a conversation cannot be read. */
export function readable(found: Found): Found {
  const {id, unreadable} = found.summary;
  if (unreadable !== null) throw new Failure(`conversation ${id} cannot be read: ${unreadable}`);
  return found;
}

export function handleOf({summary: {agent, id, cwd, home}}: Found): Handle {
  return {agent, id, cwd, home, recorded: true};
}
