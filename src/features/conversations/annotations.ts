/** What Reprise itself knows of a conversation, beyond the agent's store: a title that a restore put back, or an imported record. */
import type {Store} from '../../mux/store.js';
import type {ConversationRecord} from './record.js';

export interface Annotation {
  /** It stands for as long as the agent's own title is the one that it replaced. */
  title?: {text: string; replaces: string};
  imported?: ConversationRecord;
}

export function annotationOf(store: Store, id: string): Annotation | undefined {
  const {annotations = {}} = store.state;
  if (!Object.hasOwn(annotations, id)) return undefined;
  const [text] = store.openStrings({id: `conversation ${id}`, words: annotations[id]}) ?? [];
  return text === undefined ? undefined : (JSON.parse(text) as Annotation);
}

export function annotate(store: Store, id: string, annotation: Annotation): void {
  const sealed = store.sealStrings(`conversation ${id}`, [JSON.stringify(annotation)]) ?? '';
  store.state.annotations = {...store.state.annotations, [id]: sealed};
  store.changed();
}

export function titleOf(store: Store, id: string, own: string): string {
  const title = annotationOf(store, id)?.title;
  return title?.replaces === own ? title.text : own;
}

export const importedRecords = (store: Store): ConversationRecord[] =>
  Object.keys(store.state.annotations ?? {}).flatMap(id => annotationOf(store, id)?.imported ?? []);
