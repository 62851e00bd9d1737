// A pi extension that puts each tool call and its result to the session's socket. Any failure blocks the call.
import { tell } from "./tell.mjs";

export default async function (pi) {
  const notes = (await tell("SessionStart", {})).additionalContext;
  if (notes) pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: `${systemPrompt}\n\n${notes}` }));

  pi.on("tool_call", async ({ toolName, toolCallId, input }, { cwd }) => {
    const reply = await tell("PreToolUse", { cwd, tool_name: toolName, tool_input: input, tool_use_id: toolCallId });
    if (reply.permissionDecision === "deny") return { block: true, reason: reply.permissionDecisionReason };
  });

  pi.on("tool_result", ({ toolName, toolCallId, content, structuredContent }) =>
    tell("PostToolUse", { tool_name: toolName, tool_use_id: toolCallId, tool_response: { content, structuredContent } })
      .then((reply) => reply.updatedToolOutput)
      .catch((error) => ({ content: [{ type: "text", text: error.message }], structuredContent: null, isError: true })),
  );
}
