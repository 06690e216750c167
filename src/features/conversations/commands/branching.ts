/** `fork`, `new`, `rewind`, `undo` and `retry`. None of them changes the conversation that it starts from. */
import {loadTranscripts} from '../../../agents/parsing/format.js';
import {Failure} from '../../../base/failure.js';
import type {Handle} from '../../../base/handle.js';
import {shortened} from '../../../base/printable.js';
import {filesOf, linesOf} from '../../../base/turn-text.js';
import type {Turn} from '../../../base/turn.js';
import {choose, consent, type Handlers, offScreen, wholeNumber} from '../../../mux/commands/call.js';
import {worktreeFor} from '../../../mux/commands/new-worktree.js';
import {paneOf} from '../../../mux/commands/targets.js';
import {addBeside} from '../../../mux/new-panes.js';
import type {Pane} from '../../../mux/pane/pane.js';
import {deliver} from '../../../mux/prompting.js';
import {usageError} from '../../../protocol/parse-command.js';
import {inWorker} from '../../../transcripts/in-worker.js';
import type {Found} from '../found.js';
import type {ConversationCall, ConversationServices} from './call.js';
import {paneFor, reopenable, stopWarnings} from './reopening.js';

type PaneCall = ConversationCall & {flags: {target?: string; yes?: true}};

interface PaneConversation {
  pane: Pane;
  found: Found;
}

const PREVIEW = {turns: 10, length: 200};
const FILES_STAY = ['', 'Files stay as they are.'];
const GO_ON = 'Continue from where you stopped.';

async function agentPane(call: PaneCall): Promise<Pane> {
  const pane = paneOf(call);
  await pane.refreshRecord({thorough: true});
  if (pane.record.agent === undefined)
    throw new Failure(`pane ${pane.id} has no agent; give one that has with -t`);
  return pane;
}

export async function paneConversationOf(call: PaneCall): Promise<PaneConversation> {
  const {mux, catalog, client} = call;
  const pane = await agentPane(call);
  await loadTranscripts(mux.config.agent(pane.record.agent ?? ''));
  const found = pane.record.handle && (await catalog.of(client, pane.record.handle));
  if (!found) throw new Failure(`the conversation in pane ${pane.id} has no turn yet`);
  // The pane knows where it runs now, which a transcript may not.
  return {pane, found: {...found, summary: {...found.summary, cwd: pane.record.cwd}}};
}

/** Gives only as much of each turn as choosing among them needs. */
async function outline({agentStore, source}: Found): Promise<Turn[]> {
  const turns: Turn[] = [];
  for await (const turn of inWorker('turns', {located: {agentStore, source}}))
    turns.push({
      ...turn,
      answer: brief(turn.answer),
      conclusion: '',
      spans: [],
      tools: turn.tools.filter(({at}) => at === turn.tools.at(-1)?.at),
    });
  return turns;
}

const brief = (text: string): string => linesOf(shortened(text, PREVIEW.length)).join(' ');

/** What a branch cut at `cut` lacks, in at most `most` turns. */
function leftBehind(
  turns: readonly Turn[],
  cut: number,
  {cwd, most = Infinity}: {cwd: string; most?: number},
): string[] {
  const left = turns.filter(({endAt}) => endAt >= cut);
  const lines = left
    .slice(0, most)
    .flatMap(({number, at, prompt, answer, written}) =>
      at < cut
        ? [`The later part of turn ${number}`]
        : [
            `${number} > ${brief(prompt)}`,
            ...(answer ? [`    ${answer}`] : []),
            ...(written.length > 0 ? [`    Wrote ${filesOf(written, cwd)}`] : []),
          ],
    );
  return ['Left behind:', ...lines, ...(left.length > most ? [`and ${left.length - most} more`] : [])];
}

/** With no handle, the pane starts an empty conversation. */
function moveTo(pane: Pane, handle: Handle | undefined, note: string): Promise<void> {
  return pane.checkOpen().launcher.relaunch(() => {
    pane.note(note);
    pane.binding.switchTo(handle);
  });
}

function turnNumbered(call: ConversationCall, turns: readonly Turn[], text: string | undefined): Turn {
  const turn = text === undefined ? turns.at(-1) : turns[wholeNumber(call, text) - 1];
  if (!turn)
    throw new Failure(`there is no turn ${text ?? ''}; the conversation has turns 1 to ${turns.length}`);
  return turn;
}

async function goBack(
  call: PaneCall,
  {pane, found}: PaneConversation,
  {turns, turn, resend}: {turns: readonly Turn[]; turn: Turn; resend: boolean},
): Promise<void> {
  if (resend && turn.prompt === '')
    throw new Failure(
      `the prompt of turn ${turn.number} is not in the transcript, so it cannot be sent again`,
    );
  // This refuses before the question. The setup can change while that is open, so it is read again after.
  await reopenable(call, found);
  const question = resend
    ? `Go back to before turn ${turn.number} in pane ${pane.id}, and send its prompt again?`
    : `Go back to before turn ${turn.number} in pane ${pane.id}?`;
  await consent(call, question, [
    ...leftBehind(turns, turn.at, found.summary),
    ...FILES_STAY,
    ...stopWarnings(pane),
  ]);
  const handle = await call.catalog.branchKeeping(await reopenable(call, found), {
    kept: turn.number - 1,
    before: turn.at,
  });
  await moveTo(pane, handle, `back to before turn ${turn.number}`);
  await offScreen(call, deliver(pane, turn.prompt, {submit: resend, conversation: handle?.id}));
}

async function retryTool(
  call: ConversationCall<'retry'>,
  {pane, found}: PaneConversation,
  turns: readonly Turn[],
): Promise<void> {
  const {agent} = found.agentStore;
  if (!(await loadTranscripts(agent)).cutsMidTurn)
    throw new Failure(
      `Reprise cannot branch ${agent.name} in the middle of a turn; "retry" takes the whole turn again`,
    );
  const turn =
    call.flags.turn === undefined
      ? turns.toSorted((a, b) => (a.tools[0]?.at ?? -1) - (b.tools[0]?.at ?? -1)).at(-1)
      : turnNumbered(call, turns, call.flags.turn);
  const [tool] = turn?.tools ?? [];
  if (!turn || !tool) throw new Failure('there is no tool call to retry');
  const warning = `The effects may already exist of: ${turn.tools.map(({name, input}) => `${name} ${brief(input)}`).join('; ')}`;
  await consent(call, `Go back to before that call in turn ${turn.number}, and let the agent go on?`, [
    warning,
    ...leftBehind(turns, tool.at, found.summary),
    ...FILES_STAY,
    ...stopWarnings(pane),
  ]);
  if (call.flags.yes) call.client.notice(warning);
  const handle = await call.catalog.branch(await reopenable(call, found), {before: tool.at});
  await moveTo(pane, handle, `back to before the call of ${tool.name}`);
  await offScreen(call, deliver(pane, GO_ON, {submit: true, conversation: handle.id}));
}

export const BRANCHING: Handlers<'fork' | 'new' | 'rewind' | 'undo' | 'retry', ConversationServices> = {
  async fork(call) {
    const {mux, catalog, goals, flags} = call;
    const {pane, found} = await paneConversationOf(call);
    const {agent} = found.agentStore;
    if (flags.worktree !== undefined && !(await loadTranscripts(agent)).moves)
      throw new Failure(
        `${agent.name} resumes a conversation only in its own folder, so it cannot fork into a worktree`,
      );
    const where =
      flags.worktree === undefined ? 'in the same folder' : `in the worktree of ${flags.worktree}`;
    await consent(call, `Open a branch of "${found.summary.title}" beside pane ${pane.id}, ${where}?`);
    const source = await reopenable(call, found);
    const {cwd, setupCommand} =
      flags.worktree === undefined
        ? {cwd: source.summary.cwd}
        : await worktreeFor(call, {project: pane.workspace.record.project, branch: flags.worktree});
    const handle = await catalog.branch(source, {cwd});
    const spec = {...paneFor(source, handle), setupCommand, prepare: goals.giving(goals.of(pane))};
    return {pane: (await addBeside(mux.workspaceWith(pane), pane, spec, call.env, call.client)).id};
  },

  async new(call) {
    const pane = await agentPane(call);
    await consent(call, `Start an empty conversation in pane ${pane.id}?`, stopWarnings(pane));
    await moveTo(pane, undefined, 'a new conversation');
  },

  async rewind(call) {
    const {client, flags} = call;
    if (flags.turn === undefined && !client.viewer) throw usageError('rewind', 'rewind needs --turn N');
    const conversation = await paneConversationOf(call);
    const {cwd} = conversation.found.summary;
    const turns = await outline(conversation.found);
    const choices = turns.toReversed().map(value => ({
      value,
      label: `${value.number} ${shortened(brief(value.prompt), 60)}`,
      detail: filesOf(value.written, cwd),
      preview: leftBehind(turns, value.at, {cwd, most: PREVIEW.turns}),
    }));
    const turn =
      flags.turn === undefined
        ? await choose(call, 'Go back to before this prompt', choices)
        : turnNumbered(call, turns, flags.turn);

    const arrived = (): Promise<void> => deliver(conversation.pane, turn.prompt, {submit: false});
    for (const extension of call.catalog.extensions) {
      const report = await extension.onRewind?.(call, {pane: conversation.pane, turn, arrived});
      if (report) return report;
    }
    await goBack(call, conversation, {turns, turn, resend: false});
    return undefined;
  },

  async undo(call) {
    const conversation = await paneConversationOf(call);
    const turns = await outline(conversation.found);
    await goBack(call, conversation, {turns, turn: turnNumbered(call, turns, undefined), resend: false});
  },

  async retry(call) {
    const conversation = await paneConversationOf(call);
    const turns = await outline(conversation.found);
    await (call.flags.tool
      ? retryTool(call, conversation, turns)
      : goBack(call, conversation, {turns, turn: turnNumbered(call, turns, call.flags.turn), resend: true}));
  },
};
