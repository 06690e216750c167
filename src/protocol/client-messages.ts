/** Checks what a client sends, so that the server acts only on messages of the right shape. Unknown fields are dropped. */
import * as v from 'valibot';
import {THEME_COLORS} from '../base/colors.js';
import {MAX_CELL_PIXELS} from '../base/input.js';
import {SETTINGS} from '../settings/table.js';
import {type ClientMessage, PREFERENCES} from './messages.js';

const [text, flag, whole] = [v.string(), v.boolean(), v.pipe(v.number(), v.safeInteger())];
const size = v.object({cols: whole, rows: whole});
const colour = v.pipe(text, v.regex(/^rgb:[\da-f/]{5,14}$/i));
const palette = v.object({
  foreground: colour,
  background: colour,
  cursor: v.optional(colour),
  theme: v.optional(v.pipe(v.array(colour), v.length(THEME_COLORS))),
});
const pixels = v.pipe(whole, v.minValue(1), v.maxValue(MAX_CELL_PIXELS));
const cell = v.optional(v.object({width: pixels, height: pixels}));

const caller = v.object({
  build: v.optional(v.object({node: text, client: text, server: text})),
  cwd: text,
  env: v.record(text, text),
  pane: v.optional(text),
  configDir: v.optional(text),
  interactive: v.optional(flag, false),
  screen: flag,
  remote: v.optional(v.object({host: text, timeZone: text, screenId: v.optional(text)})),
  reloaded: v.optional(flag),
  colors: v.optional(flag),
  size: v.optional(size),
  cell,
  palette: v.optional(palette),
});

const mouse = v.object({
  x: whole,
  y: whole,
  action: v.picklist(['press', 'release', 'move']),
  button: whole,
  mods: whole,
});

const key = v.object({name: text, mods: whole});

const popupInput = v.variant('type', [
  v.object({type: v.literal('key'), key}),
  v.object({type: v.literal('paste'), base64: text}),
  v.object({type: v.literal('paste-buffer')}),
  v.object({type: v.literal('mouse'), event: mouse}),
]);

const FIELDS = {
  hello: {protocol: whole, version: text, caller},
  command: {id: whole, words: v.array(text), typed: v.optional(flag)},
  cancel: {id: whole},
  answer: {id: whole, value: v.unknown(), error: v.optional(text)},
  drawn: {},
  leave: {},
  arriving: {hasSidebar: flag},
  preferences: {
    preferences: v.object(Object.fromEntries(PREFERENCES.map(name => [name, SETTINGS[name].schema]))),
  },
  editing: {editing: flag},
  key: {key},
  text: {text},
  paste: {base64: text},
  mouse: {pane: text, event: mouse, clicks: whole},
  border: {pane: text, direction: v.picklist(['row', 'column']), length: whole},
  popup: {id: text, input: popupInput},
  focus: {focused: flag},
  overview: {isOpen: flag, preview: v.optional(text), isPopup: flag},
  resize: {size, cell},
  palette: {palette},
} satisfies Record<ClientMessage['type'], v.ObjectEntries>;

const SCHEMAS = new Map(
  Object.entries(FIELDS).map(([type, fields]) => [type, v.object({type: v.literal(type), ...fields})]),
);

/** Throws for any other value. */
export function parseClientMessage(value: unknown): ClientMessage {
  return v.parse(SCHEMAS.get((value as ClientMessage).type) ?? v.never(), value) as ClientMessage;
}
