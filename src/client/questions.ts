/** The overlay that asks each kind of question that a server may have. */
import type {Request} from '../protocol/messages.js';
import {Dialog} from './ui/dialog.js';
import type {Overlay, OverlayHost} from './ui/overlay.js';
import {Picker} from './ui/picker.js';
import {Prompt} from './ui/prompt.js';
import {RestoreChooser} from './ui/restore-chooser.js';

const KINDS = ['confirm', 'text', 'choose', 'choose-several', 'review'] as const;

export type Question = Request & {kind: (typeof KINDS)[number]};

/** Opens an overlay, and resolves to its result. */
export type Ask = <Result>(create: (host: OverlayHost<Result>) => Overlay) => Promise<Result | undefined>;

export const isQuestion = (request: Request): request is Question =>
  KINDS.some(kind => kind === request.kind);

/** A question of a host that is out of view must not pass for one of the server in view. */
export function askedBy(host: string, request: Question): Question {
  if (request.kind === 'confirm') return {...request, question: `${host}: ${request.question}`};
  if (request.kind === 'text') return {...request, label: `${host}: ${request.label}`};
  return {...request, title: `${host}: ${request.title}`};
}

export async function askQuestion(request: Question, ask: Ask): Promise<unknown> {
  switch (request.kind) {
    case 'confirm':
      return ask<true>(
        host => new Dialog({title: '', question: request.question, lines: request.details ?? []}, host),
      );
    case 'text':
      return ask<string>(host => new Prompt({label: ` ${request.label} `, initial: request.initial}, host));
    case 'choose': {
      const {title, choices, previewsScreen} = request;
      const items = choices.map(({label, detail}, value) => ({label, detail, value}));
      return ask<number>(
        host =>
          new Picker(
            {
              title,
              items,
              action: 'choose',
              previewsScreen,
              selected: index => index === request.selected,
              preview: choices.some(({preview}) => preview)
                ? index => choices[index]?.preview ?? []
                : undefined,
            },
            host,
          ),
      );
    }
    case 'choose-several': {
      const items = request.choices.map(({label, detail}, value) => ({label, detail, value}));
      const marked = new Set<number>();
      const last = await ask<number>(
        host => new Picker({title: request.title, items, action: 'start', marked}, host),
      );
      return last === undefined ? undefined : marked.size > 0 ? [...marked] : [last];
    }
    case 'review':
      return ask<number[]>(host => new RestoreChooser(request, host));
  }
}
