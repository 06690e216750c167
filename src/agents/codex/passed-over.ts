/** The types that releases of Codex write and that add nothing to a turn. Any other that is not read counts as unknown. */
import {typeSet} from '../parsing/format.js';

export const PASSED_OVER = {
  rows: typeSet(`
    session_meta state world_state token_usage_record timing_record retained_context security_risk_score
    dynamic_tools_updated inter_agent_communication_metadata realtime_item`),

  responseItems: typeSet(`
    reasoning ghost_snapshot additional_tools configuration_update compaction_trigger other`),

  items: typeSet('Reasoning HookPrompt FunctionCallOutput'),

  events: typeSet(`
    token_count agent_reasoning agent_reasoning_raw_content agent_reasoning_section_break
    thread_settings_applied thread_queue_changed thread_rolled_back session_configured shutdown_complete
    undo_started undo_completed turn_diff plan_update item_started hook_started hook_completed injected_message
    warning guardian_warning guardian_assessment deprecation_notice background_event stream_error
    model_reroute model_verification mcp_startup_update mcp_startup_complete
    exec_command_begin terminal_interaction patch_apply_begin mcp_tool_call_begin web_search_begin
    image_generation_begin dynamic_tool_call_request exec_approval_request apply_patch_approval_request
    request_user_input collab_agent_spawn_begin collab_agent_spawn_end collab_agent_interaction_begin
    collab_agent_interaction_end collab_waiting_begin collab_waiting_end collab_close_begin collab_close_end
    collab_resume_begin collab_resume_end`),
};
