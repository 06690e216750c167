/** Fits an agent's entry to its installed version, so that it gets only the flags that it understands. Pure. */
import satisfies from 'semver/functions/satisfies.js';
import type {Agent} from './registry.js';

export interface Probed {
  version?: string;
  /** The long flags that the output names. */
  flags: string[];
  /** Says why the version could not be read. */
  problem?: string;
}

export interface Fitted extends Agent {
  /** Set to the reason if this version of the agent cannot resume. */
  cannotResume?: string;
  probed?: Probed;
}

/** Some agents print their version on stderr; a warning there must not beat the one on stdout. */
export function readProbe({stdout, stderr}: {stdout: string; stderr: string}): Probed {
  const [, major, minor, patch = '0'] =
    [stdout, stderr].map(text => /(?<![\d.])(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?/.exec(text)).find(Boolean) ??
    [];
  const flags = [...new Set(`${stdout} ${stderr}`.match(/--[a-z][\w-]*/g))];
  return major === undefined
    ? {flags, problem: 'it printed no version'}
    : {flags, version: [major, minor, patch].map(Number).join('.')};
}

function whyNot({name, versions}: Agent, probed: Probed | undefined): string {
  const {range, flag} = versions.findLast(({resume}) => resume && resume.strategy !== 'none') ?? {};
  if (flag && probed && probed.flags.length > 0) return `this ${name} has no ${flag}, which resuming needs`;
  if (range === undefined && flag === undefined) return `agents.json gives ${name} no resume strategy`;
  if (probed?.version === undefined || range === undefined)
    return `the version of ${name} could not be read (${probed?.problem ?? 'it printed no help'})`;
  return `${name} ${probed.version} is too old to resume, which needs version ${range}`;
}

/** The first entry of `versions` that holds applies. */
export function fitVersion(agent: Agent, probed: Probed | undefined): Fitted {
  const entry = agent.versions.find(
    ({range, flag}) =>
      (range === undefined || satisfies(probed?.version ?? '', range)) &&
      (flag === undefined || probed?.flags.includes(flag)),
  );
  const fitted = {...agent, ...entry, probed};
  return fitted.resume.strategy === 'none' ? {...fitted, cannotResume: whyNot(agent, probed)} : fitted;
}

/** Assumes the newest version, for an agent that has not been probed. */
export const fitNewest = (agent: Agent): Fitted =>
  fitVersion({...agent, ...agent.versions[0], versions: []}, undefined);
