/** Checks what a host sends. Unknown fields are dropped, and so is whatever would name a program or a file of this machine's. */
import * as v from 'valibot';
import type {Request} from '../../protocol/messages.js';
import type {FromRelay} from '../../protocol/relay.js';
import type {Frame} from '../../protocol/screen-state.js';
import {
  CLIENT_SETTINGS,
  defaultSettings,
  SETTING_NAMES,
  SETTINGS,
  type Settings,
} from '../../settings/table.js';
import {thisBuild} from '../../storage/version.js';
import {safeRow} from './terminal-text.js';
import {
  count,
  epochMs,
  flag,
  line,
  listOf,
  object,
  orAbsent,
  orNull,
  paneId,
  status,
  text,
  upTo,
  words,
} from './values.js';

const MOST = {
  cells: 10_000,
  panes: 1000,
  area: 2_000_000,
  frameLength: 8_000_000,
  clipboard: 16 * 1024 * 1024,
};

const cells = upTo(MOST.cells);
const size = {cols: cells, rows: cells};
const rect = object({x: cells, y: cells, ...size});
/** A pane's, or a popup's. */
const shownId = v.pipe(text, v.regex(/^[\w%-]{1,40}$/));

const pane = object({
  id: paneId,
  rect,
  icon: orAbsent(words),
  name: words,
  title: words,
  tags: orAbsent(listOf(words, 20)),
  status,
  badge: orAbsent(object({label: words, detail: words})),
  context: orAbsent(words),
  git: orAbsent(object({branch: words, lines: orAbsent(object({added: count, removed: count}))})),
  copy: orAbsent(
    object({
      position: words,
      prompt: orAbsent(object({label: words, text: words})),
      notFound: orAbsent(words),
      notice: orAbsent(words),
    }),
  ),
});

const frame = {
  state: orAbsent(
    object({
      title: words,
      address: object({project: line, name: line}),
      size: object(size),
      tabs: listOf(
        object({name: words, icon: orAbsent(words), status, unseen: flag, zoomed: flag}),
        MOST.panes,
      ),
      activeTab: upTo(MOST.panes),
      baseIndex: orAbsent(upTo(1)),
      panes: listOf(pane, MOST.panes),
      focus: paneId,
      sidebar: upTo(200),
      preview: orAbsent(pane),
      popup: orAbsent(object({id: shownId, title: words, rect, ended: orAbsent(words)})),
      elsewhere: listOf(object({status, count}), 8),
      agentsToOffer: orAbsent(listOf(words, 100)),
    }),
  ),
  rows: v.record(shownId, v.record(v.pipe(text, v.regex(/^\d{1,4}$/)), v.pipe(text, v.transform(safeRow)))),
  // In copy mode, and while a pane is being resized, the cursor may lie outside the pane.
  cursor: object({x: v.fallback(cells, 0), y: v.fallback(cells, 0), visible: flag, shape: upTo(6)}),
} satisfies {[Field in keyof Frame]: v.GenericSchema<unknown, Frame[Field]>};

const kind = <const Kind extends Request['kind'], Entries extends v.ObjectEntries>(
  name: Kind,
  entries: Entries,
): v.ObjectSchema<{kind: v.LiteralSchema<Kind, undefined>} & Entries, undefined> =>
  object({kind: v.literal(name), ...entries});

const choices = listOf(object({label: line, detail: orAbsent(line), preview: orAbsent(listOf(text))}));

/** `key` and `edit-file` are not among them. They would run the host's command, and open a file of its choosing. */
const request = v.variant('kind', [
  kind('confirm', {question: line, details: orAbsent(listOf(text))}),
  kind('text', {label: words, initial: words}),
  kind('choose', {
    title: line,
    choices,
    previewsScreen: orAbsent(flag),
    selected: v.fallback(orAbsent(count), undefined),
  }),
  kind('choose-several', {title: line, choices}),
  kind('review', {
    title: line,
    files: listOf(
      object({
        name: line,
        action: v.picklist(['create', 'delete', 'change']),
        remark: line,
        ticked: flag,
        foreign: flag,
        stuck: flag,
        diff: listOf(text),
      }),
    ),
    warnings: orAbsent(listOf(text)),
    isFinal: orAbsent(flag),
  }),
  kind('edit', {text}),
  kind('edit-copy', {base64: text, line: count}),
  kind('read-file', {}),
  kind('write-file', {text}),
  kind('visit', {target: line}),
  kind('hold', {}),
  kind('stdin', {}),
]);

/** Those that this machine acts on are left at their defaults. The rest are only shown. */
const settings = v.pipe(
  v.record(text, v.unknown()),
  v.transform((given): Settings => {
    const shown = SETTING_NAMES.filter(name => !CLIENT_SETTINGS.includes(name)).flatMap(name => {
      const {success, output} = v.safeParse(SETTINGS[name].schema, given[name]);
      return success ? [[name, output] as const] : [];
    });
    return {...defaultSettings(), ...Object.fromEntries(shown)};
  }),
);

const message = <const Type extends FromRelay['type'], Entries extends v.ObjectEntries>(
  type: Type,
  entries: Entries,
): v.ObjectSchema<{type: v.LiteralSchema<Type, undefined>} & Entries, undefined> =>
  object({type: v.literal(type), ...entries});

const finding = object({
  check: words,
  state: v.picklist(['ok', 'warning', 'failed']),
  detail: words,
  remedy: orNull(words),
});

/** `attach` is not among them, since it would have this machine connect to a host of the sender's choosing. */
const MESSAGES = v.variant('type', [
  message('frame', {isEcho: orAbsent(v.literal(true)), ...frame}),
  message('ping', {}),
  message('heartbeat', {}),
  message('ready', {}),
  message('closed', {error: orAbsent(words)}),
  message('findings', {findings: listOf(finding, 200)}),
  message('hello', {
    protocol: count,
    version: words,
    pid: count,
    home: orAbsent(line),
    time: orAbsent(epochMs),
  }),
  message('result', {id: count, value: orAbsent(v.unknown(), undefined)}),
  message('output', {id: count, text}),
  message('done', {
    id: count,
    error: orAbsent(object({message: words, exitCode: v.picklist([1, 2])})),
    declined: orAbsent(v.literal(true)),
  }),
  message('request', {id: count, request}),
  message('notice', {text: words, progress: orAbsent(flag)}),
  message('restart', {state: v.picklist(['begun', 'abandoned'])}),
  message('left', {}),
  message('settings', {settings, agents: listOf(words, 1000)}),
  message('clipboard', {
    text: v.pipe(
      text,
      v.transform(given => given.slice(0, MOST.clipboard)),
    ),
  }),
  message('atlas', {canvas: orAbsent(line)}),
  message('bell', {}),
  message('notify', {text: words}),
  message('detached', {reason: words}),
]);

/** The client keeps a cell for each place in a pane, and makes one for each character of a frame. */
function isOfScreenSize({state, rows}: Frame): boolean {
  const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
  const shown = [state?.panes ?? [], state?.preview ?? [], state?.popup ?? []].flat();
  const lengths = Object.values(rows).flatMap(ofPane => Object.values(ofPane).map(({length}) => length));
  return sum(shown.map(({rect}) => rect.cols * rect.rows)) <= MOST.area && sum(lengths) <= MOST.frameLength;
}

const CHECKED = v.pipe(
  MESSAGES,
  v.check(parsed => parsed.type !== 'frame' || isOfScreenSize(parsed)),
);

/** Throws for any other value. */
export function parseFromRelay(value: unknown): FromRelay {
  const parsed = v.parse(CHECKED, value, {abortEarly: true});
  if (parsed.type === 'result') return {...parsed, value: parsed.value};
  if (parsed.type !== 'restart') return parsed;
  // A client reloads by running the build that the news names.
  return parsed.state === 'begun'
    ? {type: 'restart', state: 'begun', build: thisBuild()}
    : {type: 'restart', state: 'abandoned'};
}
