/** What Reprise itself knows of a conversation, beyond the agent's store: a title that a restore put back, or an imported record. */
import type {Store} from '../../mux/store.js';
import type {ConversationRecord} from './record.js';

interface Annotation {
  /** This title is shown only while the agent's own is still the one that it replaced. */
  title?: {text: string; replaces: string};
  imported?: ConversationRecord;
}

export function annotationOf(store: Store, id: string): Annotation | undefined {
  const {annotations = {}} = store.state;
  if (!Object.hasOwn(annotations, id)) return undefined;
  return store.openJson(`conversation ${id}`, annotations[id]) as Annotation | undefined;
}

export function annotate(store: Store, id: string, annotation: Annotation): void {
  const sealed = store.sealJson(`conversation ${id}`, annotation);
  store.update(store.state, {annotations: {...store.state.annotations, [id]: sealed}});
}

export function titleOf(store: Store, id: string, own: string): string {
  const title = annotationOf(store, id)?.title;
  return title?.replaces === own ? title.text : own;
}

export const importedRecords = (store: Store): ConversationRecord[] =>
  Object.keys(store.state.annotations ?? {}).flatMap(id => annotationOf(store, id)?.imported ?? []);
