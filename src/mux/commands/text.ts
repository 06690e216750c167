import {Failure} from '../../base/failure.js';
import {asPasted, parseKey} from '../../base/input.js';
import {statusesIn} from '../../protocol/usage-checks.js';
import {checkRelaunched} from '../launch/unstarted.js';
import {ENTER} from '../pane/input.js';
import type {Pane} from '../pane/pane.js';
import {pasteIsTaken} from '../pane/pasting.js';
import {atDialog} from '../prompting.js';
import {purge, PURGE_QUESTION} from '../purge.js';
import {settingsFor} from '../view/client-settings.js';
import {consent, type Handlers, stdinBytes, viewerOf} from './call.js';
import {isAsking, untilReady, waitFor, wakeUp} from './readiness.js';
import {paneOf} from './targets.js';

function checkRuns(pane: Pane): void {
  if (pane.launcher.choice) throw isAsking(pane);
  if (pane.status.current === 'exited')
    throw new Failure(
      `nothing runs in pane ${pane.id}; "reprise send-keys -t ${pane.id} Enter" relaunches it`,
    );
}

/** Panes whose agent was given a prompt that nobody has waited for yet. */
const prompted = new WeakSet<Pane>();

function submit(pane: Pane): void {
  const {current} = pane.status;
  const isAgent = pane.record.agent !== undefined;
  pane.input.key(ENTER);
  prompted.delete(pane);
  if (current === 'exited') return;
  if (isAgent) prompted.add(pane);
  // An agent that was started by hand in a shell reports its status too.
  if (isAgent || (current !== 'unknown' && current !== 'starting')) pane.status.submitted();
}

/** The prompt ended the agent, and a shell took its place before the wait began. */
const wasLeft = (pane: Pane): boolean => prompted.delete(pane) && pane.record.agent === undefined;

export const TEXT: Handlers<
  | 'send'
  | 'send-keys'
  | 'send-prefix'
  | 'capture'
  | 'wait'
  | 'copy-mode'
  | 'paste'
  | 'clear-history'
  | 'purge-scrollback'
> = {
  async send(call) {
    const {client, flags} = call;
    const [text] = call.operands;
    const pane = paneOf(call);
    const data = flags.stdin ? await stdinBytes(call) : Buffer.from(text ?? '');
    if (pane.input.ahead.awaitsAgent) await wakeUp(pane, client.gone, 'the text was not sent');
    if (data.length > 0) {
      await untilReady(pane, client.gone);
      checkRuns(pane);
      if (pane.program?.plan.runs === 'stand-in' && pane.record.agent !== undefined && !pane.watch)
        client.notice(`Pane ${pane.id} has a shell in place of its agent, and the text goes to that`);
      pane.input.clearForScript();
      pane.input.paste(data);
      if (flags.enter && !(await pasteIsTaken(pane))) throw atDialog(pane);
    }
    const hadEnded = pane.status.current === 'exited';
    if (flags.enter) submit(pane.checkOpen());
    if (hadEnded) await checkRelaunched(pane);
  },

  async 'send-keys'(call) {
    const pane = paneOf(call);
    // Keys for an agent that is about to ask would be dropped, with nobody told.
    if (pane.record.kind === 'agent' && !pane.program) await pane.launcher.decided;
    const hadEnded = pane.status.current === 'exited';
    for (const word of call.operands) {
      const key = call.flags.literal ? undefined : parseKey(word);
      const {choice} = pane.launcher;
      if (choice) {
        if (!(key || word.length === 1) || !choice.press(key ?? {name: word, mods: 0})) throw isAsking(pane);
      } else if (key?.name === 'Enter' && key.mods === 0) submit(pane);
      else {
        checkRuns(pane);
        pane.input.clearForScript(key);
        if (key) pane.input.key(key);
        else pane.input.text(word);
      }
    }
    if (hadEnded) await checkRelaunched(pane);
  },

  'send-prefix'(call) {
    const {prefix, prefix2} = settingsFor(call.mux.config, call.client);
    const key = parseKey((call.flags.second && prefix2) ?? prefix);
    if (key && call.client.viewer) call.client.viewer.input.key(paneOf(call), key);
    else if (key) paneOf(call).input.key(key);
  },

  async *capture(call) {
    const {output} = paneOf(call);
    for await (const text of call.flags.history ? output.text().plain() : [output.capture()]) {
      call.cancelled.throwIfAborted();
      yield text;
    }
  },

  async wait(call) {
    const {status = '', timeout} = call.flags;
    const statuses = statusesIn(status);
    const pane = paneOf(call);
    const ended = new Failure(`the program in pane ${pane.id} has ended`);
    if (wasLeft(pane) && !statuses.includes('unknown')) {
      if (statuses.includes('exited')) return;
      throw ended;
    }
    const result = await waitFor(pane, statuses, {
      gone: call.client.gone,
      timeoutMs: Number(timeout ?? Infinity) * 1000,
    });
    if (result === 'ended') throw ended;
    if (result === 'aborted')
      throw new Failure(
        `timed out after ${timeout ?? ''} s; the status of pane ${pane.id} is ${pane.status.current}`,
      );
    // The turn that was waited for belongs to a conversation that a crash must not lose.
    await pane.refreshRecord({thorough: true});
    await call.mux.store.saved().catch(() => undefined);
  },

  'copy-mode'(call) {
    const mode = viewerOf(call).input.openCopyMode(paneOf(call));
    if (call.flags.up) mode.act('pageUp');
  },

  paste(call) {
    const pane = paneOf(call);
    if (call.mux.pasteBuffer === '') throw new Failure('Nothing has been copied yet');
    checkRuns(pane);
    call.client.viewer?.input.closeCopyMode(pane);
    pane.input.paste(asPasted(call.mux.pasteBuffer));
  },

  async 'clear-history'(call) {
    const pane = paneOf(call);
    for (const {input} of call.mux.viewers) input.closeCopyMode(pane);
    pane.output.clearHistory();
    await pane.saver.purge();
    await pane.saver.save();
  },

  async 'purge-scrollback'(call) {
    await consent(call, PURGE_QUESTION);
    await purge(call.mux);
  },
};
