// Compares what the model is sent of a branch with what it is sent when the agent resumes the source.
import {until} from '../../support/until.js';

let probes = 0;

/**
 * The messages that the model gets before a new prompt, when the agent resumes a conversation with no screen.
 * It adds a turn to the conversation. With `--fork`, it is a whole branch that is resumed.
 */
export async function sentOnResume({box, model}, id, ...flags) {
  const probe = `probe${++probes}x`;
  await box.run('--resume', id, '--yes', '--auto-approve', ...flags, probe);
  const {body} = model.requests.find(({isTurn, body}) => isTurn && body.includes(probe));
  // The marks of the prompt cache move with the end of the conversation.
  const {messages, input, contents} = JSON.parse(body, (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  const all = messages ?? input ?? contents;
  return all.slice(
    0,
    all.findIndex(message => JSON.stringify(message).includes(probe)),
  );
}

/** Opens a conversation, rewinds it to before a turn, and closes it. Resolves to the branch's id. */
export async function branchBefore({box, status}, id, turn) {
  const pane = await box.run('resume', '--yes', id);
  await status(pane, 'idle');
  await box.run('rewind', '-t', pane, '--turn', String(turn), '--yes');
  const branch = await until(async () => {
    const {conversation} = await box.pane(pane);
    return conversation !== id && conversation;
  });
  await box.run('close', '-t', pane, '--yes');
  return branch;
}
