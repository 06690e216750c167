// A sandbox with conversations in Claude Code's and Codex's stores, which the test writes itself.
import {Sandbox} from './sandbox.js';
import {claude, claudeConversation, codex, writeLines} from './transcripts.js';

export const [A, B, C] = ['a', 'b', 'c'].map(letter => `${letter.repeat(8)}-0000-4000-8000-000000000000`);

export function atlasSandbox(t) {
  const box = new Sandbox(t).installAgents();
  const writeClaude = (id, prompts, cwd = box.project) => claudeConversation(box.home, {id, cwd, prompts});
  const writeRows = (id, rows) => writeLines(writeClaude(id, []), claude.chain(id, box.project, rows));
  const writeCodex = (id, prompts, header) =>
    writeLines(`${box.home}/.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`, [
      codex.header(id, box.project, header),
      ...prompts.flatMap(prompt => codex.turn(prompt)),
    ]);
  /** Its prompts, and its wires as `prompt>prompt`. */
  const shape = async canvas => {
    const {nodes, wires} = JSON.parse(await box.ask('canvas', 'show', canvas, '--json'));
    const prompt = id => nodes.find(node => node.id === id).prompt;
    return {
      prompts: nodes.map(node => node.prompt),
      wires: wires.map(({from, to}) => `${prompt(from)}>${prompt(to)}`),
    };
  };
  return {box, writeClaude, writeRows, writeCodex, shape};
}

/** With no workspace open, the server would leave after each command. */
export async function runningAtlas(t) {
  const atlas = atlasSandbox(t);
  await atlas.box.run('-d');
  return atlas;
}
