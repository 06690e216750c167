/** The checks of what Reprise runs on and with. */
import {existsSync} from 'node:fs';
import satisfies from 'semver/functions/satisfies.js';
import type {Finder, Installed} from '../../../agents/finder.js';
import type {Agent, Agents} from '../../../agents/registry.js';
import {fitVersion, readProbe} from '../../../agents/versions.js';
import {causeAndRemedy, Failure, messageOf} from '../../../base/failure.js';
import {askGitVersion, findGit} from '../../../git/find-git.js';
import {lacksCoreFsync} from '../../../git/snapshots/repository-format.js';
import {abbreviateHome} from '../../../platform/paths.js';
import {runBriefly} from '../../../platform/run-briefly.js';
import type {Settings} from '../../../settings/table.js';
import {packaged} from '../../../storage/paths.js';
import {NODE_RANGE, VERSION} from '../../../storage/version.js';
import {depthOf} from '../../ui/color-depth.js';
import {failed, ok, type Verdict, warning} from '../../../protocol/finding.js';

const REINSTALL = 'install Reprise again, with the Node that will run it';
const PARTS = [
  'dist/server/main.js',
  'dist/server/program.js',
  'dist/client/attach-entry.js',
  'dist/client/shell-entry.js',
  'dist/client/completions-entry.js',
  'dist/transcripts/worker.js',
  'dist/hook.js',
  'agents.json',
  'hooks',
  'layouts',
];
const PROBE_MS = 12_000;

const env = process.env as Record<string, string>;

export async function installation(): Promise<Verdict> {
  const missing = PARTS.find(part => !existsSync(packaged(part)));
  if (!satisfies(process.version, NODE_RANGE))
    return failed(`Node is ${process.version}`, `install Node ${NODE_RANGE}`);
  if (missing) return failed(`${packaged(missing)} is missing`, REINSTALL);
  try {
    const {Pty} = await import('../../../terminal/pty.js');
    const shell = {file: '/bin/sh', args: ['-c', ':'], cwd: '/', env: {}, size: {cols: 80, rows: 24}};
    await new Promise(onExit => new Pty({...shell, onData: () => undefined, onExit}));
  } catch (error) {
    if (error instanceof Failure && causeAndRemedy(error.message)[1]) throw error;
    return failed(`no terminal can be opened for a pane: ${messageOf(error)}`, REINSTALL);
  }
  return ok(`Reprise ${VERSION} in ${abbreviateHome(packaged('').slice(0, -1))}, on Node ${process.version}`);
}

export function terminal(settings: Settings): Verdict {
  const {TERM = '', LC_ALL, LC_CTYPE, LANG, TMUX} = process.env;
  const {isTTY, columns, rows} = process.stdout;
  const locale = LC_ALL || LC_CTYPE || LANG || 'unset';
  const depth = depthOf(settings['colors.depth'], process.env);
  if (TERM === '' || TERM === 'dumb')
    return warning(`TERM is ${TERM || 'unset'}`, 'attach from a terminal that works as xterm does');
  if (!/utf-?8/i.test(locale))
    return warning(
      `the locale is ${locale}, so programs in panes may garble text`,
      'set LANG to a UTF-8 locale, such as C.UTF-8',
    );
  if (isTTY && (columns < 80 || rows < 24))
    return warning(`it is ${columns}x${rows}`, 'enlarge it to 80x24 or more');
  if (TMUX && settings.prefix === 'C-b')
    return warning('tmux takes the prefix first', 'press C-b twice, or run: reprise set prefix C-a');
  return ok(`${TERM}, ${depth === 'truecolor' ? 'true colour' : `${depth} colours`}, UTF-8`);
}

export async function git(settings: Settings): Promise<Verdict> {
  const {program: file, obstacle} = findGit(env);
  const {version} = file ? readProbe(await askGitVersion(file, {env, timeoutMs: PROBE_MS})) : {};
  if (version !== undefined && lacksCoreFsync(version) && settings['checkpoints.enabled'])
    return warning(
      `${version} syncs each saved file by itself, so large snapshots are slow`,
      'upgrade git to 2.37 or later',
    );
  if (version !== undefined) return ok(version);
  const [detail, remedy = 'install git'] = causeAndRemedy(
    obstacle ?? (file ? `${file} does not run` : 'it is not on PATH'),
  );
  return settings['checkpoints.enabled']
    ? warning(`${detail}, so no checkpoints are taken`, remedy)
    : ok(`${detail}, and checkpoints are off`);
}

const probes = new Map<Agent, ReturnType<typeof runBriefly>>();

/** An agent takes seconds to say its version, so it is asked once. */
export function probe(declared: Agent, {file, lead, env}: Installed): ReturnType<typeof runBriefly> {
  const options = {env: {...env, ...declared.env}, timeoutMs: PROBE_MS};
  const run = probes.get(declared) ?? runBriefly(file, [...lead, ...declared.probe], options);
  probes.set(declared, run);
  return run;
}

async function agent(declared: Agent, installed: Installed): Promise<Verdict> {
  const {file, isFromShell} = installed;
  const where = `${abbreviateHome(file)}${isFromShell ? ", from your shell's start-up files" : ''}`;
  // A user's own program is run only if its entry asks for that, since it may not know --version.
  if (declared.versions.length === 0 && declared.tested.length === 0) return ok(where);
  const run = await probe(declared, installed);
  if (run.status !== 0)
    return warning(
      `${abbreviateHome(file)} ${run.timedOut ? 'does not answer' : 'fails'}`,
      `run "${[declared.command, ...declared.probe].join(' ')}" to see why`,
    );
  const probed = readProbe(run);
  const {cannotResume} = fitVersion(declared, probed);
  if (cannotResume && declared.versions.length > 0) return warning(cannotResume, `upgrade ${declared.name}`);
  return ok([probed.version, where, cannotResume].filter(Boolean).join(', '));
}

export async function findInstalled(agents: Agents, finder: Finder): Promise<Map<Agent, Installed>> {
  const place = {env, cwd: process.cwd()};
  const all = await Promise.all(
    [...agents.values()].map(async each => [each, await finder.agent(each, place)] as const),
  );
  return new Map(all.flatMap(([declared, installed]) => (installed ? [[declared, installed]] : [])));
}

export function installedAgents(
  agents: ReadonlyMap<Agent, Installed>,
): [check: string, verdict: () => Verdict | Promise<Verdict>][] {
  const found = [...agents].map(([declared, installed]): [string, () => Promise<Verdict>] => [
    declared.id,
    () => agent(declared, installed),
  ]);
  return found.length > 0
    ? found
    : [
        [
          'agents',
          () => warning('none is on PATH', 'install one; "reprise agents" lists those that Reprise knows'),
        ],
      ];
}
