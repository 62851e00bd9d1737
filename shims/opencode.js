// An opencode plugin that puts each tool call to the session's socket. Any failure blocks the call.
import { tell } from "./tell.mjs";

// What opencode asks about unless it is told otherwise.
const ASKED_BY_DEFAULT = { external_directory: "allow", read: { "*.env": "allow", "*.env.*": "allow" } };

export const Stopline = async ({ directory }) => {
  let servers = [];

  const mcpContext = (tool) => {
    const server_name = servers.find((name) => tool.startsWith(`${name}_`));
    return server_name && { server_name, tool_name: tool.slice(server_name.length + 1) };
  };

  const notes = (await tell("SessionStart", {})).additionalContext;
  let news = "";
  const subagents = new Set();
  return {
    event: async ({ event }) => {
      if (event.type === "session.created" && event.properties.info.parentID) subagents.add(event.properties.info.id);
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      if (subagents.has(sessionID)) return;
      const prompt = parts.find((part) => part.type === "text" && !part.synthetic)?.text ?? "";
      news = (await tell("UserPromptSubmit", { prompt })).additionalContext;
    },
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"));
      const own = typeof config.permission === "string" ? { "*": config.permission } : config.permission;
      config.permission = { ...ASKED_BY_DEFAULT, ...own };
    },
    "experimental.chat.system.transform": async (_, output) => {
      output.system.push(...[notes, news].filter(Boolean));
    },
    "tool.execute.before": async ({ tool, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID, mcp_context: mcpContext(tool) };
      const reply = await tell("PreToolUse", { cwd: directory, ...call });
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason);
    },
    "tool.execute.after": async ({ tool, callID }, output) => {
      // An MCP tool's result has `content` in place of `output`.
      const tool_response = { output: output?.output, content: output?.content };
      const reply = await tell("PostToolUse", { tool_name: tool, tool_use_id: callID, tool_response });
      news = reply.additionalContext ?? news;
      if (reply.updatedToolOutput) Object.assign(output, reply.updatedToolOutput);
    },
  };
};
