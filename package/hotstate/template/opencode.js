// Written by hotstate's init, which replaces it; uninstall removes it.
// It gives OpenCode the hooks that other clients run as commands.
// prettier-ignore
import { execFile } from "node:child_process"
// prettier-ignore
import { resolve as resolvePath } from "node:path"

// prettier-ignore
const settings = /* settings */ {}
// prettier-ignore
const [command, ...args] = process.platform === "win32" ? settings.windows : settings.posix
// prettier-ignore
const FAILED = "hotstate could not start, so project memory is not loaded. Tell the user."

// The number of tokens at which OpenCode compacts, with its default settings.
// prettier-ignore
const compactionLimit = ({ context = 0, input = 0, output = 0 } = {}) =>
  input ? input - Math.min(output || 20000, 20000) : context - Math.min(output || 32000, 32000)

// prettier-ignore
export const Hotstate = async ({ directory, client }) => {
  const compacted = new Set()
  const subagents = new Set()

  const tokens = new Map() // by chat: the size of its context at the last request
  const limits = new Map()
  const waiting = new Map() // by chat: text for a failed call, which can only go with the next result
  const warned = new Set()
  const rewinds = new Map() // by chat: the last message that /undo removed

  // Once a chat: a toast for the user, and a line for the model, because `opencode run` shows no toast.
  const warn = (chat, message, reply) => {
    if (!message || warned.has(chat + message)) return reply
    warned.add(chat + message)
    client?.tui?.showToast?.({ body: { message, variant: "warning" } })?.catch?.(() => {})
    if (reply.hookEventName === "SessionStart") return reply // the note says it, and must not change
    return { ...reply, additionalContext: `${reply.additionalContext ?? ""}\n${message} Tell the user.`.trim() }
  }

  // Gives the hook's reply. Never rejects: an exception in a hook would fail the user's whole run.
  const ask = (event, session_id, payload = {}) =>
    new Promise((resolve) => {
      if (!settings.events.includes(event)) return resolve({})
      const options = { cwd: directory, timeout: 30000, windowsHide: true }
      const child = execFile(command, [...args, "hook", event], options, (error, output) => {
        try {
          const { systemMessage, hookSpecificOutput } = JSON.parse(output)
          resolve(warn(session_id, systemMessage, hookSpecificOutput ?? {}))
        } catch {
          resolve(event === "SessionStart" ? { additionalContext: FAILED } : {})
        }
      })
      child.stdin.on("error", () => {})
      const agent_id = subagents.has(session_id) ? session_id : undefined
      const context_use = { tokens: tokens.get(session_id), limit: limits.get(session_id) }
      child.stdin.end(JSON.stringify({ session_id, agent_id, context_use, rewind: rewinds.get(session_id), ...payload }))
    }).catch(() => ({}))
  const hook = async (...request) => (await ask(...request)).additionalContext ?? ""

  return {
    // The note is compiled for each request, but its text changes only when the memory does.
    "experimental.chat.system.transform": async ({ sessionID, model }, { system }) => {
      limits.set(sessionID, compactionLimit(model?.limit))
      const source = subagents.has(sessionID) ? "subagent" : compacted.has(sessionID) ? "compact" : ""
      const note = await hook("SessionStart", sessionID, { source })
      if (!note) return // hotstate is switched off
      // Some providers take only one system message.
      system.push([system.pop(), note].filter(Boolean).join("\n\n"))
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length) return
      const prompt = typed.map((part) => part.text).join("\n")
      const text = await hook("UserPromptSubmit", sessionID, { prompt })
      const last = typed.at(-1)
      if (text) parts.push({ ...last, id: `${last.id}h`, text, synthetic: true })
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const cwd = resolvePath(directory, String(args?.workdir ?? "."))
      const event = tool === "bash" ? "PreToolUse" : "PreEdit"
      const reply = await ask(event, sessionID, { cwd, tool_name: tool, tool_input: args })
      // The message becomes the result of the call, which does not run.
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
      if (reply.additionalContext) waiting.set(sessionID, reply.additionalContext)
    },
    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const failed = tool === "bash" && result?.metadata?.exit !== 0
      const event = failed ? "PostToolUseFailure" : "PostToolUse"
      const cwd = resolvePath(directory, String(args?.workdir ?? "."))
      const output = tool === "bash" ? result?.output : ""
      const call = { cwd, tool_name: tool, tool_input: args, tool_response: output }
      const earlier = waiting.get(sessionID)
      waiting.delete(sessionID)
      const text = [await earlier, await hook(event, sessionID, call)].filter(Boolean).join("\n")
      if (!text) return
      if (typeof result?.output === "string") result.output += `\n\n${text}`
      else result?.content?.push?.({ type: "text", text }) // an MCP tool's result
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.HOTSTATE_SESSION = sessionID
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info?.parentID) subagents.add(properties.info.id)
      if (type === "message.removed") rewinds.set(properties.sessionID, properties.messageID)
      const part = properties?.part
      if (part?.type === "step-finish") tokens.set(part.sessionID, part.tokens?.total)
      if (part?.type === "tool" && part.state?.status === "error") {
        const texts = [waiting.get(part.sessionID), hook("PostToolUseFailure", part.sessionID)]
        waiting.set(part.sessionID, Promise.all(texts).then((all) => all.filter(Boolean).join("\n")))
      }
      if (type !== "session.compacted") return
      compacted.add(properties.sessionID)
      tokens.delete(properties.sessionID) // the last count was that of the summary's request
      await hook("PostCompact", properties.sessionID)
    },
  }
}
