import type {Call} from '../../../mux/commands/call.js';
import type {Route} from '../../../protocol/routes.js';
import type {ConversationServices} from '../../conversations/commands/call.js';
import type {Checkpoints} from '../checkpoints.js';

export interface CheckpointServices extends ConversationServices {
  readonly checkpoints: Checkpoints;
}

export type CheckpointCall<To extends Route = never> = Call<To> & CheckpointServices;
