import type {Call} from '../../mux/commands/call.js';
import {addressOf} from '../../mux/commands/targets.js';
import type {Mux} from '../../mux/mux.js';
import type {Pane} from '../../mux/pane/pane.js';
import {log} from '../../storage/log.js';
import type {HeadlessTurnListener} from '../conversations/extension.js';
import type {Found} from '../conversations/found.js';
import {type Feature, withGiven} from '../feature.js';
import {shareCheckpointsWithBranch} from './branch-sharing.js';
import {filesChangedIn} from './changed-files.js';
import type {Checkpoints} from './checkpoints.js';
import type {CheckpointServices} from './commands/call.js';
import {CHECKPOINTS} from './commands/checkpoints.js';
import {RESTORING} from './commands/restoring.js';
import {restoreTurn} from './commands/rewinding.js';
import {STORAGE} from './commands/storage.js';
import {TRANSFER} from './commands/transfer.js';
import {checkpointFolderAt, declinesCheckpoints} from './folder.js';
import {PaneTurns} from './pane-turns.js';
import {RecordedTurn} from './recorded-turn.js';
import {offerToSettle} from './undoing.js';

/** Records a turn with no screen between two checkpoints, as a pane's would be. */
function recordHeadlessTurn(
  checkpoints: Checkpoints,
  call: Call,
  {agentStore, summary}: Found,
): HeadlessTurnListener {
  const {agent, cwd, home, id} = summary;
  const folder = {
    ...checkpointFolderAt(cwd, agentStore.env, addressOf(call).project),
    declined: declinesCheckpoints(call.env),
  };
  const actor = {
    folder,
    origin: {agent, cwd, home},
    agentStore: Promise.resolve(agentStore),
    conversation: () => id,
    goal: () => undefined,
  };
  const turn = new RecordedTurn(
    checkpoints,
    actor,
    checkpoints.beginActivity(folder.root, 'a headless turn'),
  );
  return {
    beforeStart: () => turn.hold(turn.before),
    async afterEnd({hasRun}) {
      turn.prompted = hasRun;
      if (hasRun) await turn.hold(turn.end());
      else turn.abandon();
    },
    afterRelease: () => turn.settledSoon(),
  };
}

export function checkpointsFeature(
  mux: Pick<Mux, 'store' | 'config' | 'jobs' | 'pane'>,
  services: CheckpointServices,
): Feature {
  const {catalog, goals, checkpoints} = services;
  const {projects, pruner, declining} = checkpoints;
  const paneTurns = new WeakMap<Pane, PaneTurns>();

  mux.config.onReload(() => void (pruner.full && pruner.run()));
  catalog.extensions.push({
    onBranched: (source, branch) => shareCheckpointsWithBranch(checkpoints, source, branch),
    filesChangedIn: found => filesChangedIn(checkpoints, found),
    onHeadlessTurn: (call, found) => recordHeadlessTurn(checkpoints, call, found),
    onRewind: (call, rewind) => restoreTurn({...call, ...services}, rewind),
  });

  return {
    commands: withGiven(services, {...CHECKPOINTS, ...RESTORING, ...STORAGE, ...TRANSFER}),
    files: {
      areMissing: () => projects.areMissing,
      dropMissing: () => (projects.dropMissing() ? 'checkpoints' : undefined),
    },
    onPane(event) {
      if (event.type === 'opened') paneTurns.set(event.pane, new PaneTurns(event.pane, checkpoints, goals));
      return paneTurns.get(event.pane)?.hear(event);
    },
    onHook: async (pane, event) => paneTurns.get(pane)?.hook(event),
    async onWorkspace(event) {
      if ('env' in event && declinesCheckpoints(event.env)) declining.add(event.workspace);
      if (event.type === 'opened') await offerToSettle({mux, ...services}, event.workspace, event.client);
    },
    onProjectMoved: ({from, to, moved}) => void projects.follow(from, to, moved).catch(log),
    handOverWorkspace: workspace => ({declinesCheckpoints: declining.has(workspace)}),
    inheritWorkspace(workspace, fields) {
      if (fields['declinesCheckpoints'] === true) declining.add(workspace);
    },
    // The environment is one pane's, whose own --no-checkpoints must not pass to the whole workspace.
    revivalEnvironment(workspace, env) {
      const others = Object.entries(env).filter(([name]) => name !== 'REPRISE_CHECKPOINTS');
      return {...Object.fromEntries(others), ...(declining.has(workspace) && {REPRISE_CHECKPOINTS: 'false'})};
    },
    busyWith: () =>
      [...projects.opened].some(({isBusy}) => isBusy) ? 'a checkpoint is being taken' : undefined,
  };
}
