/** The commands that make a pane. Each checks all that it can before it opens or changes anything. */
import type {Agent} from '../../agents/registry.js';
import {Failure} from '../../base/failure.js';
import {canonical, findProgram, isFolder} from '../../platform/paths.js';
import {namesFolder} from '../../platform/typed-path.js';
import type {Flags} from '../../protocol/command-table.js';
import type {Choice} from '../../protocol/messages.js';
import {usageError} from '../../protocol/parse-command.js';
import type {OpenedPane} from '../../protocol/results/mux.js';
import type {Address} from '../../workspace/records.js';
import {notInstalled} from '../launch/agent-program.js';
import {shortageFor} from '../launch/shortage.js';
import {checkStarted} from '../launch/unstarted.js';
import {addSplit, addTabs, lonePane, type PaneSpec} from '../new-panes.js';
import {openWorkspace, withPwd} from '../opening.js';
import type {Pane} from '../pane/pane.js';
import {cellsOf} from '../view/areas.js';
import type {Workspace} from '../workspace.js';
import {type Call, checkedName, choose, extentOf, type Handlers} from './call.js';
import {worktreeFor} from './new-worktree.js';
import {
  addressOf,
  folderOf,
  holderOf,
  isPaneId,
  paneOf,
  pathOf,
  recordOf,
  tabNamed,
  tabOf,
  typedPathOf,
} from './targets.js';

type Creating = Call<'new-tab'> | Call<'split'>;

/** The installed agents, each with its id as the value. */
export async function agentChoices(call: Call): Promise<(Choice & {value: string})[]> {
  const {mux} = call;
  const agents = await mux.config.finder.agents({env: call.env, cwd: defaultFolder(call, addressOf(call))});
  if (agents.length === 0)
    throw new Failure(`No agent is on PATH. Reprise knows ${[...mux.config.agents.keys()].join(', ')}`);
  return agents.map(({icon, id, name, command, resume}) => ({
    value: id,
    label: `${icon} ${name}`,
    detail: id,
    preview: [
      findProgram(command, call.env) ?? `${command}, from your shell's start-up files`,
      '',
      resume.strategy === 'none'
        ? 'Starts fresh after a crash.'
        : 'Its conversation comes back after a crash.',
    ],
  }));
}

/** Asks on the caller's screen for one of the installed agents. */
export const chooseAgent = async (call: Call, title: string): Promise<Agent> =>
  call.mux.config.agent(await choose(call, title, await agentChoices(call)));

/** The caller's folder if that is in the project, else the project's. */
function defaultFolder(call: Call, {project}: Address): string {
  const folder = folderOf(call);
  return isFolder(folder) && (folder.startsWith(`${project}/`) || call.flags.directory !== undefined)
    ? folder
    : project;
}

/** Describes the pane that the flags ask for, and refuses one that could not start. */
export async function checkedSpec(
  call: Call & {flags: Flags<'new-tab'>},
  byDefault: string,
): Promise<PaneSpec> {
  const {mux, name, flags, rest} = call;
  if (flags.cwd !== undefined && flags.worktree !== undefined)
    throw usageError(call.name, 'give --cwd or --worktree, not both');
  const cwd = flags.cwd === undefined ? byDefault : canonical(pathOf(call, flags.cwd));
  if (flags.cwd !== undefined && !isFolder(cwd)) throw new Failure(`${cwd} is not a folder`);
  const agent = flags.agent === undefined ? undefined : mux.config.agent(flags.agent);
  const preparations = mux.extensions.map(extension => extension.onNewPane?.({name, flags, agent}));
  const [{finder}, place] = [mux.config, {env: call.env, cwd}];
  if (agent && !(await finder.has(agent, place))) throw new Failure(notInstalled(agent));
  const program = agent ? undefined : rest[0];
  if (program !== undefined && !(await finder.program(program, place))) {
    const hint = /\s/.test(program) ? '; for shell text, use: -- sh -c "TEXT"' : '';
    throw new Failure(`"${program}" is not a program on PATH${hint}`);
  }
  const shortage = shortageFor(1);
  if (shortage !== undefined) throw new Failure(`no pane was added, because ${shortage}`);

  return {
    kind: agent ? 'agent' : rest.length > 0 ? 'command' : 'shell',
    agent: agent?.id,
    cwd,
    argv: [...rest],
    prepare(pane) {
      for (const prepare of preparations) prepare?.(pane);
    },
  };
}

async function specOf(call: Creating, {project}: Address, byDefault: string): Promise<PaneSpec> {
  const {worktree: branch, base} = call.flags;
  const spec = await checkedSpec(call, byDefault);
  return branch === undefined ? spec : {...spec, ...(await worktreeFor(call, {project, branch, base}))};
}

/** Starts the workspace if it is stopped. */
export async function openTab(
  call: Call,
  spec: PaneSpec,
  {tabName, focus = true, pwd = typedPathOf(call)}: {tabName?: string; focus?: boolean; pwd?: string} = {},
): Promise<Pane> {
  const {mux} = call;
  const {project, name} = addressOf(call);
  const added: string[] = [];
  const populate = (workspace: Workspace): Promise<void> => {
    const tab = lonePane(workspace, spec, tabName);
    added.push(tab.tree);
    return addTabs(workspace, [tab], {env: withPwd(call.env, pwd), focus, client: call.client});
  };
  const workspace =
    mux.workspaceAt({project, name}) ??
    (await openWorkspace(call, {
      project,
      name,
      cwd: defaultFolder(call, {project, name}),
      populate,
    }));
  if (added.length === 0) await populate(workspace);
  const pane = workspace.pane(added.join());
  checkStarted([pane]);
  return pane;
}

export async function newTab(call: Call<'new-tab'>): Promise<OpenedPane> {
  const {flags} = call;
  const address = addressOf(call);
  const tabName = flags.name === undefined ? flags.worktree : checkedName(call, flags.name);
  const beside = flags.here && call.mux.workspaceAt(address) ? paneOf(call) : undefined;
  await beside?.refreshRecord({thorough: true});
  const here = beside && isFolder(beside.record.cwd) ? beside.record : undefined;
  const spec = await specOf(call, address, here?.cwd ?? defaultFolder(call, address));
  const {id} = await openTab(call, spec, {
    tabName,
    focus: !flags.detached,
    pwd: here?.pwd ?? typedPathOf(call, flags.cwd),
  });
  return {pane: id};
}

export const CREATING: Handlers<'new-tab' | 'split'> = {
  'new-tab': newTab,

  async split(call) {
    const {mux, client, flags} = call;
    const {project, name} = isPaneId(flags.target) ? holderOf(call, flags.target) : addressOf(call);
    if (flags.target !== undefined && !isPaneId(flags.target)) tabNamed(call, recordOf(call), flags.target);
    const tabName = flags.name === undefined ? undefined : checkedName(call, flags.name);
    const size = flags.size === undefined ? undefined : extentOf(call, flags.size);
    const cwd = defaultFolder(call, {project, name});
    let spec = await specOf(call, {project, name}, cwd);
    if (!mux.workspaceAt({project, name}))
      await openWorkspace(call, {project, name, cwd, pwd: typedPathOf(call)});
    const {pane: target, workspace} = tabOf(call);
    await target.refreshRecord({thorough: true});
    let pwd: string | undefined = typedPathOf(call, flags.cwd);
    if (flags.cwd === undefined && flags.worktree === undefined && isFolder(target.record.cwd)) {
      spec = {...spec, cwd: target.record.cwd};
      // Only a command that is typed in the pane knows its shell's spelling better than the record does.
      if (client.caller.pane !== target.id || !namesFolder(pwd, spec.cwd)) pwd = target.record.pwd;
    }
    const tab = workspace.tabOf(target.id);
    const id = await addSplit(workspace, target, spec, {
      env: withPwd(call.env, pwd),
      focus: !flags.detached,
      client,
      direction: flags.right ? 'row' : 'column',
      before: flags.before,
      full: flags.full,
      length: size && (whole => cellsOf(size, whole)),
    });
    mux.store.update(tab, {name: tabName ?? tab.name});
    checkStarted(mux.panes.filter(pane => pane.id === id));
    return {pane: id};
  },
};
