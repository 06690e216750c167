/** Gemini records no mode, and no model that was picked in its dialog, so those are read from around its composer. */
import type {Driver} from '../driver.js';
import {changesInTranscript} from '../setup-rows.js';
import type {Aspects, SetupChange} from '../setup.js';

import type {Line} from './log.js';

/** Each pattern matches a mode's indicator in both the full and the minimal interface. The keys it names can be rebound. */
const MODES: readonly (readonly [RegExp, string])[] = [
  [/^(● )?YOLO\b/, 'yolo'],
  [/^(auto-accept edits|● auto edit)\b/, 'auto_edit'],
  [/^(● )?plan\b/, 'plan'],
  [/^\S+ to accept edits\b/, 'default'],
];

const INCLUDE = '--include-directories';

const AUTO_MODELS: Readonly<Record<string, string>> = {
  Auto: 'auto',
  'Auto (Gemini 3)': 'auto-gemini-3',
  'Auto (Gemini 2.5)': 'auto-gemini-2.5',
};

/**
 * The last rule, the indicator, the composer and the footer, at the end of the screen. What the model or a tool prints is
 * indented by two columns or boxed, so it can draw neither the rule nor the indicator.
 */
const COMPOSER = /^(?:[^]*\n)?─+\n (?![>*!] )(\S.*)\n(?:(?:[ ▄─].*)?\n){1,3} [>*] .*((?:\n(?:[ ▀─].*)?)*)$/;

/** The minimal interface shows nothing for the default mode. While it works it hides every mode, but has a spinner there. */
const BARE_COMPOSER = /\n *\n *\n[ ▄─]*\n > {3}Type your message.*\n[\s▀─]*$/;

/** The footer has a row of headings over a row of values, and its columns may be in any order. */
function modelIn(footer: string): string | undefined {
  const [headings = [], values = []] = footer
    .trimEnd()
    .split('\n')
    .slice(-2)
    .map(row => (/^ \S/.test(row) ? row.trim().split(/ {2,}/) : []));
  const shown = headings.length === values.length ? values[headings.indexOf('/model')] : undefined;
  return shown && (AUTO_MODELS[shown] ?? /^[a-z][\w./:@-]*$/.exec(shown)?.[0]);
}

/** Gemini restores added folders by itself, but not in a headless turn. */
export function changeOf({type, content, $set}: Line): SetupChange | undefined {
  const model = type === 'info' && typeof content === 'string' && /^Model set to (\w\S*)/.exec(content)?.[1];
  if (model) return {set: {model: ['--model', model]}};
  const added = $set?.directories?.slice(1);
  return added && {set: {folders: added.flatMap(folder => [INCLUDE, folder])}};
}

export const setupReader: Pick<Driver, 'setupSince' | 'setupOnScreen' | 'prepare'> = {
  setupSince: (id, store, {since}) => changesInTranscript(id, store, since, changeOf),

  /** Gemini would ask again whether to trust a folder that a flag names, but not one that it restores. */
  async prepare(options, id, store) {
    if (id === undefined || !options.includes(INCLUDE)) return options;
    const changes = await changesInTranscript(id, store, 0, changeOf);
    const restored = changes.findLast(({set}) => set?.['folders'])?.set?.['folders'] ?? [];
    const isRestored = (at: number): boolean =>
      options[at] === INCLUDE && restored.includes(options[at + 1] ?? '');
    return options.filter((_, at) => !isRestored(at) && !isRestored(at - 1));
  },

  setupOnScreen(screen) {
    const [, indicator, footer = ''] = COMPOSER.exec(screen) ?? [];
    if (indicator === undefined)
      return BARE_COMPOSER.test(screen) ? {set: {mode: ['--approval-mode', 'default']}} : undefined;
    const [mode, model] = [MODES.find(([pattern]) => pattern.test(indicator))?.[1], modelIn(footer)];
    const set: Aspects = {
      ...(mode && {mode: ['--approval-mode', mode]}),
      ...(model && {model: ['--model', model]}),
    };
    return {set};
  },
};
