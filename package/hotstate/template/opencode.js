// Written by hotstate's init, which replaces it; uninstall removes it.
// It gives OpenCode the hooks that other clients run as commands.
import { execFile } from "node:child_process"

const settings = /* settings */ {}
const [command, ...args] = process.platform === "win32" ? settings.windows : settings.posix
const FAILED = "hotstate could not start, so project memory is not loaded. Tell the user."

export const Hotstate = async ({ directory }) => {
  const compacted = new Set()
  const subagents = new Set()

  // Never rejects: an exception in a hook would fail the user's whole run.
  const hook = (event, session_id, payload = {}) =>
    new Promise((resolve) => {
      const options = { cwd: directory, timeout: 30000, windowsHide: true }
      const child = execFile(command, [...args, "hook", event], options, (error, output) => {
        try {
          resolve(JSON.parse(output).hookSpecificOutput?.additionalContext ?? "")
        } catch {
          resolve("")
        }
      })
      child.stdin.on("error", () => {})
      const agent_id = subagents.has(session_id) ? session_id : undefined
      child.stdin.end(JSON.stringify({ session_id, agent_id, ...payload }))
    }).catch(() => "")

  return {
    // The note is compiled for each request, but its text changes only when the memory does.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const source = subagents.has(sessionID) ? "subagent" : compacted.has(sessionID) ? "compact" : ""
      const note = (await hook("SessionStart", sessionID, { source })) || FAILED
      // Some providers take only one system message.
      system.push([system.pop(), note].filter(Boolean).join("\n\n"))
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!settings.events.includes("UserPromptSubmit") || !typed.length) return
      const prompt = typed.map((part) => part.text).join("\n")
      const text = await hook("UserPromptSubmit", sessionID, { prompt })
      const last = typed.at(-1)
      if (text) parts.push({ ...last, id: `${last.id}h`, text, synthetic: true })
    },
    "tool.execute.after": async ({ sessionID }, result) => {
      if (!settings.events.includes("PostToolUse") || typeof result?.output !== "string") return
      const text = await hook("PostToolUse", sessionID)
      if (text) result.output += `\n\n${text}`
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.HOTSTATE_SESSION = sessionID
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info?.parentID) subagents.add(properties.info.id)
      if (type !== "session.compacted") return
      compacted.add(properties.sessionID)
      if (settings.events.includes("PostCompact")) await hook("PostCompact", properties.sessionID)
    },
  }
}
