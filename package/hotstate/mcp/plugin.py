"""The plugin's server. It starts outside any project, so the client says where each call is."""

from hotstate.bundle.context import Context, locate
from hotstate.bundle.manifest import is_off_for_this_run, reason_for_off
from hotstate.client_table import Client
from hotstate.clients.running import running
from hotstate.errors import NothingChanged, UserError
from hotstate.hooks.tickets import TICKET, redeem
from hotstate.json_types import JsonObject
from hotstate.mcp.server import Caller, Server, codex_caller
from hotstate.note.invocation import own_profile


class PluginServer(Server):
    instructions = ""  # the note has them, in the projects that have a memory

    def __init__(self, program: str, client: Client) -> None:
        super().__init__(Context(program, program, program))
        self._client, self._support = client, running(client)

    def listing(self) -> list[JsonObject]:
        """Every project pays for the definitions, so they are brief, or absent if not needed."""
        if is_off_for_this_run() or (self._client.needs_tickets and not self._is_needed()):
            return []
        return [tool.brief_listing() for tool in self.tools.values()]

    def caller_of(self, meta: JsonObject, arguments: JsonObject) -> Caller:
        if not self._client.needs_tickets:
            caller = codex_caller(meta)
            missing = "This version of Codex does not say which folder the call is for"
        else:
            facts = redeem(arguments.pop(TICKET, None))
            caller = Caller(**facts) if facts else Caller()
            missing = "hotstate's hook did not run for this call, so its chat is unknown"
        if not caller.folder:
            raise UserError(f"{missing}. Nothing was done. Use the note's shell command instead.")
        return caller

    def context_for(self, caller: Caller) -> Context:
        context = locate(caller.folder, self.start.program)
        context.client = self._client
        if reason := reason_for_off(context.bundle):
            raise UserError(f"hotstate is off here: {reason}. Nothing was done.")
        if not self._support.trusts(context):
            raise NothingChanged(f"This project is not trusted in {self._client.title}.")
        context.is_read_only = own_profile(context) == "read"
        return context

    def _is_needed(self) -> bool:
        """Codex does not say where the chat is until a tool is called."""
        try:
            return not own_profile(self.context_for(Caller(self._support.start_folder())))
        except UserError:
            return False
