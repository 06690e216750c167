import type {Mux} from '../mux/mux.js';
import {atlasFeature} from './atlas/feature.js';
import {Checkpoints} from './checkpoints/checkpoints.js';
import {checkpointsFeature} from './checkpoints/feature.js';
import {Catalog} from './conversations/catalog.js';
import {conversationsFeature} from './conversations/feature.js';
import {eventsFeature} from './events/feature.js';
import type {Feature} from './feature.js';
import {gitSummaryFeature} from './git-summary/feature.js';
import {goalsFeature} from './goals/feature.js';
import {Goals} from './goals/goals.js';
import {hostsFeature} from './hosts/feature.js';
import {Hosts} from './hosts/hosts.js';
import {limitsFeature} from './limits/feature.js';
import {Limits} from './limits/limits.js';
import {overviewFeature} from './overview/feature.js';
import {programsFeature} from './programs/feature.js';
import {queueFeature} from './queue/feature.js';
import {Queues} from './queue/queues.js';
import {reviewFeature} from './review/feature.js';
import {sleepFeature} from './sleep/feature.js';
import {tmuxFeature} from './tmux/feature.js';
import {usageFeature} from './usage/feature.js';
import {Quotas} from './usage/quotas.js';
import {worktreesFeature} from './worktrees/feature.js';

/**
 * Every feature, in the order in which they hear of events. Limits come first, since one may keep a turn from
 * beginning, and then goals, since one may keep a turn from ending. Sleep comes last, since it asks the others
 * what they have found in a revived pane.
 */
export function createFeatures(mux: Mux): Feature[] {
  const [goals, catalog] = [new Goals(mux), new Catalog(mux)];
  const [quotas, limits] = [new Quotas(mux), new Limits(mux)];
  const queues = new Queues({store: mux.store, clock: mux.clock, limits});
  const checkpoints = new Checkpoints(mux, catalog);
  const hosts = new Hosts(mux);
  return [
    limitsFeature(mux, {limits, quotas, catalog, goals}),
    goalsFeature(goals),
    usageFeature(quotas),
    queueFeature({limits, quotas, queues}),
    conversationsFeature({catalog, goals}),
    checkpointsFeature(mux, {catalog, goals, checkpoints}),
    reviewFeature({catalog, goals, checkpoints, queues}),
    worktreesFeature(mux, {catalog, goals, queues}),
    gitSummaryFeature(mux),
    atlasFeature(mux, {catalog, goals}),
    hostsFeature(hosts),
    overviewFeature({goals, limits, hosts}),
    eventsFeature(mux, {goals, limits, hosts}),
    programsFeature(),
    tmuxFeature(mux),
    sleepFeature(mux, {goals, limits}),
  ];
}
