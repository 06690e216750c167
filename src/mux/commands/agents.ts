import {loadDriver} from '../../agents/driver.js';
import type {Agent} from '../../agents/registry.js';
import {isId} from '../../agents/store.js';
import {supportOf} from '../../agents/support.js';
import {fitNewest, fitVersion} from '../../agents/versions.js';
import {Failure} from '../../base/failure.js';
import {didYouMean} from '../../base/nearest.js';
import {excerpt} from '../../base/printable.js';
import type {Status} from '../../base/status.js';
import {usageError} from '../../protocol/parse-command.js';
import type {AgentListing} from '../../protocol/results/mux.js';
import type {Call, Handlers} from './call.js';
import {reportEvent, reportFacts} from './hook-events.js';
import {paneOf} from './targets.js';

const REPORTABLE: readonly Status[] = ['idle', 'working', 'blocked', 'done', 'error'];

/** An agent that is not installed is listed with what its newest version can do. */
async function listing({mux, client}: Call, declared: Agent): Promise<AgentListing> {
  const installed = await mux.config.finder.agent(declared, client.caller);
  const path = installed?.file;
  // A user's own program is run only if its entry asks for that, since it may not know --version.
  const probed =
    installed && (declared.versions.length > 0 || declared.tested.length > 0)
      ? await mux.probes.probe(declared, installed.file, {...installed.env, ...declared.env}, installed.lead)
      : undefined;
  const agent = path ? fitVersion(declared, probed) : fitNewest(declared);
  const {id, name, tested, cannotResume = null} = agent;
  return {
    id,
    name,
    installed: path !== undefined,
    path: path ?? null,
    version: probed?.version ?? null,
    ...supportOf(agent, await loadDriver(agent)),
    reason: cannotResume,
    tested,
  };
}

export const AGENTS: Handlers<'agents' | 'report'> = {
  agents: call => Promise.all([...call.mux.config.agents.values()].map(agent => listing(call, agent))),

  async *report(call) {
    const {status: word, conversation, event, facts, detail} = call.flags;
    if (facts !== undefined) await reportFacts(call, facts);
    if (event !== undefined) {
      yield* reportEvent(call, event);
      return;
    }
    const status = REPORTABLE.find(status => status === word);
    if (word !== undefined && !status)
      throw usageError('report', `unknown status "${word}"${didYouMean(word, REPORTABLE)}`);
    if (word === undefined && detail !== undefined) throw usageError('report', '--detail needs --status');
    if (word === undefined && conversation === undefined) {
      if (facts !== undefined) return;
      throw usageError('report', 'report needs --status or --conversation');
    }
    if (conversation !== undefined && !isId(conversation))
      throw usageError('report', "a conversation's id is letters, digits and any of _ . : -");
    const pane = paneOf(call);
    if (!pane.watch) await pane.refreshRecord();
    const message = excerpt(detail ?? '');
    if (pane.watch) await pane.watch.hook({status, conversation, message});
    else if (status && pane.program) {
      if (message !== undefined) pane.status.describe({status, message});
      pane.setStatus(status);
    } else throw new Failure(`no agent runs in pane ${pane.id}`);
  },
};
