/** Decides how a pane's agent starts, and turns the decision into a command line. */
import {dirname, resolve} from 'node:path';
import {loadDriver} from '../../agents/driver.js';
import {homeForRelaunch, homeIn} from '../../agents/launch-home.js';
import {readOptions} from '../../agents/options.js';
import {agentCommand, decideResume, newId} from '../../agents/resume.js';
import {withPermissionsOnly} from '../../agents/setup.js';
import {takesStatusLine} from '../../agents/status-line.js';
import {withHome} from '../../agents/store-location.js';
import {agentStoreOf, historyFile} from '../../agents/store.js';
import {describeCall, type ToolCall} from '../../agents/tool-calls.js';
import type {Environment} from '../../base/environment.js';
import type {Launch} from '../../base/handle.js';
import {shortened} from '../../base/printable.js';
import {isFolder} from '../../platform/paths.js';
import {makePrivateFolder} from '../../storage/paths.js';
import {ownerName} from '../claims.js';
import type {PaneCore} from '../pane/core.js';
import {launchSetup} from '../pane/setup.js';
import {type AgentRun, chosenHandle} from '../tracking/agent-run.js';
import {findAgent, programToKeep, whyNotFound} from './agent-program.js';
import {examine, handleToTry} from './evidence.js';
import {linkNode} from './node-link.js';
import {type Attempt, folderGone, NEW, type Plan, planStandIn} from './plan.js';
import {
  compareSetup,
  OPTIONS_LOCKED,
  type Reopening,
  reopeningArguments,
  setupToReopen,
} from './reopening-setup.js';

const SHOWN_LENGTH = 40;

function warningOf(call: ToolCall | undefined): Omit<Launch, 'outcome'> {
  if (!call) return {reason: null};
  const described = describeCall(call);
  return {
    reason: `the last turn stopped in a call of ${described} with no result; check its effects before you retry`,
    unfinishedTool: described.split(' ')[0],
  };
}

function notesOn({launch, agent: run}: Plan, {locked}: {locked?: boolean}): string[] {
  const {outcome, reason} = launch;
  const {flag, word = ''} = run?.leftOut ?? {};
  return [
    reason && (outcome === 'resumed' ? reason : `a fresh conversation, because ${reason}`),
    locked && OPTIONS_LOCKED,
    flag &&
      `"${shortened(word, SHOWN_LENGTH)}" is left out, as it may be the first prompt; if it is the value of ${flag}, list that under "values" in agents.json`,
  ].flatMap(note => note || []);
}

/** A value may be a secret, so only the flags themselves are named. */
function noteOnFlags(command: string, words: readonly string[]): string[] {
  const flags = words.flatMap(word => /^-[^=\s]+/.exec(word) ?? []);
  return flags.length > 0 ? [`your shell adds ${flags.join(' ')} to ${command}`] : [];
}

/** Binds the pane to the conversation and the setup of the plan, unless it is to ask first or has been overtaken. */
export async function planAgent(
  pane: PaneCore,
  paneEnv: Environment,
  {firstArgs: asked, policy, failure, refusal, answer, overtaken}: Attempt,
): Promise<Plan> {
  const {record, mux} = pane;
  const {settings, agents} = mux.config;
  const declared = agents.get(record.agent ?? '');
  if (!declared) return planStandIn(pane, paneEnv, `agents.json no longer has "${record.agent ?? ''}"`);
  const former = asked ? undefined : pane.setup.current;
  const isChosen = pane.setup.env !== undefined;
  const installed = await findAgent(mux, declared, {
    env: paneEnv,
    cwd: record.cwd,
    home: record.home,
    had: former,
    isChosen,
  });
  if (!installed) {
    const standIn = planStandIn(pane, paneEnv, whyNotFound(declared, former?.program));
    if (!asked || overtaken()) return standIn;
    // A pane that never had its agent, as a layout's may not, has nothing to try again.
    pane.setup.becomeShell();
    return {...standIn, runs: 'shell', launch: NEW};
  }
  const {file, lead, flags} = installed;
  // From here on an alias's flags are options like any other. Adding them again would undo a later change of mode.
  const firstArgs = asked && [...flags, ...asked];
  const given = {...installed.env, ...declared.env};
  const [agent, driver] = await Promise.all([
    mux.probes.fit(declared, file, given, lead),
    loadDriver(declared),
  ]);

  const earlier = await handleToTry(pane, agent, driver, given);
  const options = readOptions(agent, firstArgs ?? []);
  const launchArgs = firstArgs ?? pane.setup.current.options;
  const formerHome = earlier ? earlier.home : (record.home ?? homeIn(agent, given, launchArgs));
  const home = homeForRelaunch(agent, formerHome, {env: given, args: launchArgs});
  const runIn = (cwd: string): AgentRun => {
    const origin = {agent: agent.id, cwd, home};
    return {
      agent,
      driver,
      origin,
      agentStore: {...agentStoreOf(agent, origin, given), program: [file, ...lead]},
      prompt: options.prompt,
    };
  };
  const reader = runIn(resolve(earlier?.cwd ?? record.cwd, options.folder ?? '.'));
  const had = firstArgs
    ? launchSetup(agent, firstArgs, {options: options.lasting, cwd: reader.origin.cwd})
    : await setupToReopen(mux.setups, reader, pane.setup.current, earlier);
  const variables = await mux.setups.fingerprints(reader);
  const {setup, differences}: Reopening = firstArgs
    ? {setup: {...had, variables}, differences: []}
    : compareSetup(agent, failure === undefined ? had : withPermissionsOnly(had), variables);
  if (refusal !== undefined) {
    differences.push(`${refusal}; it would start with only the options of its first launch`);
    setup.changes = {};
  }
  // A folder that the user's own arguments name is the agent's to go to.
  const cwd = firstArgs ? record.cwd : setup.cwd;
  if (!isFolder(cwd)) return planStandIn(pane, paneEnv, folderGone(cwd));
  if (answer === 'shell')
    return planStandIn(pane, paneEnv, differences.join('; ') || 'you chose not to start it');
  const run = runIn(setup.cwd);
  const candidate = firstArgs ? await chosenHandle(run, options) : earlier;
  const statusLine =
    settings['agents.statusLine'] &&
    (await takesStatusLine(agent, {file, args: [...launchArgs, ...setup.options], env: given}));
  const {unfinished, ...evidence} = await examine(pane, run, candidate);

  // Nothing waits from here on, so two panes cannot both find a conversation free.
  const {handle} = evidence;
  const rival = handle && pane.binding.rival(handle);
  const {aside, ...decided} = decideResume(agent, {
    ...evidence,
    owner: rival ? ownerName(rival) : evidence.owner,
    failure,
    policy: answer === 'fresh' ? 'declined' : answer && policy === 'ask' ? 'always' : policy,
    prompted: record.prompted,
  });
  const resume = decided.outcome === 'resumed';
  // The user's own arguments stand, unless they would open a conversation that is open already.
  const asGiven = firstArgs && !(handle && !resume) ? firstArgs : undefined;
  const launch = asGiven && !resume ? NEW : resume ? {...decided, ...warningOf(unfinished)} : decided;
  const plan: Plan = {runs: 'agent', file, args: [], cwd, env: {}, launch, notes: [], agent: run};
  if (overtaken()) return plan;
  const unaccepted = answer ? [] : differences;
  if (launch.outcome === 'asking' || unaccepted.length > 0) {
    const question = {differences: unaccepted, canResume: resume || launch.outcome === 'asking'};
    return {...plan, launch: {outcome: 'asking', reason: unaccepted.join('; ') || null}, question};
  }

  const id = resume || (asGiven && options.choosesConversation) ? undefined : newId(agent);
  const opened =
    resume && handle
      ? {...handle, cwd: setup.cwd, home, recorded: true}
      : id === undefined
        ? undefined
        : {...run.origin, id, recorded: false};
  pane.binding.launched({handle: opened, tried: aside ? handle : earlier, aside});
  pane.setup.becomeAgent({agent: agent.id, home});
  pane.setup.launched({...setup, program: programToKeep(agent, installed, former?.program)});
  if (id !== undefined && agent.resume.strategy === 'history-file')
    makePrivateFolder(dirname(historyFile(agent, id)));

  const {args: userArgs, leftOut} = asGiven
    ? {args: asGiven, leftOut: undefined}
    : reopeningArguments(agent, setup);
  run.leftOut = leftOut;
  const {args, env} = agentCommand(agent, {
    conversation: opened && !(asGiven && resume) ? {...opened, resume} : undefined,
    cwd,
    userArgs: (!asGiven && (await driver.prepare?.(userArgs, opened?.id, run.agentStore))) || userArgs,
    inline: settings['agents.inline'],
    hooks: settings['agents.hooks'],
    statusLine,
    node: linkNode(mux.store.dataDir),
  });
  const added = asked ? noteOnFlags(declared.command, flags) : [];
  return {
    ...plan,
    args: [...lead, ...args],
    notes: [...added, ...notesOn(plan, setup)],
    env: withHome(agent, {...given, ...env}, home),
  };
}
