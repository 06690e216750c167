/** Qwen Code records no mode, so that is read from the footer under its composer. With no flag it starts in Auto mode. */
import {join} from 'node:path';
import type {Driver} from '../driver.js';
import {variablesNamedIn} from '../named-variables.js';
import {changesInTranscript} from '../setup-rows.js';
import type {DatedChange, SetupChange} from '../setup.js';
import type {AgentStore} from '../store.js';

import type {Entry} from './events.js';

/** `borrowed` is `/model NAME PROMPT`, which uses a model for one turn. */
interface Mark extends SetupChange {
  kind: 'borrowed' | 'prompt' | 'answer' | 'command';
  model?: string;
}

/** Each pattern matches a mode's name in the footer, in all of Qwen Code's languages. */
const MODES: Readonly<Record<string, RegExp>> = {
  default: /^⏸/,
  plan: /^(plan mode|mode plan|mode de planificació|modo planejamento|Planungsmodus|Режим планирования|プランモード|规划模式|規劃模式)/,
  'auto-edit':
    /^(auto-accept edits|acceptaci|acceptation|aceitar edições|Änderungen automatisch|Режим принятия|編集を自動承認|自动接受编辑|自動接受編輯)/,
  auto: /^(Auto mode|Mode auto|Modo auto|Auto-Modus|Автоматический режим|自動モード|自动模式|自動模式)/,
  yolo: /^((Mode|Modo|Режим) )?YOLO/,
};

/** The composer between its two rules, and then only indented rows, so that nothing above it can pass for it. */
const FOOTER = /(?:^|\n)─.*\n[>*!] .*\n(?:(?: .*)?\n)*─+\n((?:(?: .*)?(?:\n|$))*)$/;

/** A dialog takes the composer's place, and the edit that it shows can reach the first column by a carriage return. */
const DIALOG = /^ *[›╭│]/m;

/** Finds the mode in the last row that names the key which switches it. While Qwen Code works, hints come first. */
const INDICATOR = /^[^]*(?:^ +| · )([^·\n]+?) \((shift|.*…)/im;

const settingsFiles = ({home, cwd}: AgentStore): string[] => [
  join(home, 'settings.json'),
  join(cwd, '.qwen/settings.json'),
];

function markOf({type, provenance, isSidechain, model, systemPayload}: Entry): Mark | undefined {
  if (isSidechain) return undefined;
  if (type === 'assistant') return {kind: 'answer', model};
  if (type === 'user') return provenance === 'real_user' ? {kind: 'prompt'} : undefined;
  const {rawCommand = '', sentToModel, outputHistoryItems = []} = systemPayload ?? {};
  // Another provider has other models, and Qwen Code has saved which one it now uses.
  if (/^\/(auth|login|connect)\b/.test(rawCommand) && outputHistoryItems.length > 0) return {kind: 'command'};
  if (!/^\/model(?! +-)\b/.test(rawCommand)) return undefined;
  if (sentToModel) return {kind: 'borrowed'};
  const printed = outputHistoryItems.find(item => item.type === 'info')?.text ?? '';
  const chosen = /^(?:Model|Using model): (\w\S*)$/m.exec(printed)?.[1];
  return chosen === undefined ? undefined : {kind: 'command', model: chosen};
}

/** `declared` has a model's id once for each provider. --model would pick the first, so a repeated id is left to the settings. */
function modelChanges(marks: (Mark & DatedChange)[], declared: readonly string[]): DatedChange[] {
  return marks.flatMap(({kind, model, time}, at) => {
    const opensTurn =
      kind === 'answer' && marks[at - 1]?.kind === 'prompt' && marks[at - 2]?.kind !== 'borrowed';
    if (kind !== 'command' && !(opensTurn && model)) return [];
    const isClear = model !== undefined && declared.indexOf(model) === declared.lastIndexOf(model);
    return {time, set: {model: isClear ? ['--model', model] : []}};
  });
}

export const setupReader: Pick<Driver, 'setupSince' | 'setupOnScreen' | 'variables'> = {
  setupSince: async (id, store, {since}) =>
    modelChanges(
      await changesInTranscript(id, store, since, markOf),
      await variablesNamedIn(settingsFiles(store), /"id"\s*:\s*"([^"]+)"/g),
    ),

  setupOnScreen(screen) {
    const footer = FOOTER.exec(screen)?.[1] ?? '';
    if (DIALOG.test(footer)) return undefined;
    const words = INDICATOR.exec(footer)?.[1] ?? '';
    const mode = Object.keys(MODES).find(name => MODES[name]?.test(words));
    return mode === undefined ? undefined : {set: {mode: ['--approval-mode', mode]}};
  },

  variables: store =>
    variablesNamedIn(
      settingsFiles(store),
      /"(?:envKey"\s*:\s*"|(?:apiKey|baseUrl)"\s*:\s*"[^"$]*\$\{?)(\w+)/g,
    ),
};
