import type {Call} from '../../../mux/commands/call.js';
import type {Route} from '../../../protocol/routes.js';
import type {Goals} from '../../goals/goals.js';
import type {Catalog} from '../catalog.js';

export interface ConversationServices {
  readonly catalog: Catalog;
  readonly goals: Goals;
}

export type ConversationCall<To extends Route = never> = Call<To> & ConversationServices;
