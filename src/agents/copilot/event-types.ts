/** The types of Copilot's events that say nothing of a turn. They follow the schema that Copilot ships. */

const names = (family: string, members: string): string[] =>
  members.split(/\s+/).map(member => `${family}.${member}`);

/** Older releases wrote some that are now only shown, such as `session.idle`. */
const PASSED_OVER = new Set([
  ...names(
    'session',
    `auto_mode_resolved autopilot_objective_changed background_tasks_changed binary_asset canvas.recorded
     canvas.removed compaction_start completion_receipt context_cleared custom_agents_updated extensions_loaded
     fusion_change_checkpoint fusion_commit_started fusion_completed fusion_handoff fusion_resolved
     fusion_route_failed handoff idle info mcp_server_status_changed mcp_servers_loaded mode_changed
     mode_notice_delivered model_change model_deselected permission_recovery permissions_changed plan_changed
     remote_steerable_changed request_body_compression_disabled resume schedule_cancelled schedule_created
     schedule_rearmed session_limits_changed shutdown skills_loaded snapshot_rewind task_complete tools_updated
     truncation usage_checkpoint usage_info usage_record warning workspace_file_changed`,
  ),
  ...names(
    'assistant',
    'fusion_phase_completed fusion_phase_failed intent reasoning turn_end turn_start usage',
  ),
  ...names(
    'permission',
    `assentDetected carriedForward completed contextualAuthorization messageAuthorization
     messageAuthorizationDegraded messageAuthorizationRead requested`,
  ),
  ...names('skill', 'context_delivered context_delivered_ref invoked invoked_ref'),
  ...names('subagent', 'completed configured deselected failed selected'),
  ...names('tool', 'execution_partial_result execution_progress execution_start user_requested'),
  ...names('custom_agent', 'completed failed selected'),
  ...names('external_tool', 'completed requested'),
  ...names('hook', 'end start'),
  'human_response.recorded',
  'mcp.oauth_recovery_completed',
  'pending_messages.modified',
  'system.message',
  'tool_search.activated',
]);

/** The `model` family is not in the schema. It traces the requests that Copilot makes for itself, as in a compaction. */
export const isPassedOver = (type: string): boolean => PASSED_OVER.has(type) || type.startsWith('model.');

/** Whether a type that is not known is of a family in which Copilot keeps nothing that was said or done. */
export const isBookkeeping = (type: string): boolean =>
  /^(session|hook|permission|mcp)\./.test(type) && type !== 'session.import_legacy';
