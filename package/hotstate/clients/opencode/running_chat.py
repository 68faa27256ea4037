"""Our plugin sends another event for a failed call."""

from hotstate.clients.running_chat import RunningChat

CHAT = RunningChat()
