"""Our entries in a `hooks` table, which has the same shape in Codex and Claude Code."""

import json
import re
from collections.abc import Callable

from hotstate.client_table import TAG, Client
from hotstate.event_table import ALL_EVENTS, EDIT_EVENT, MAIN_EVENTS, MATCHERS, client_event
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import CannotEdit, Plan
from hotstate.install.settings import Settings, suggest_manual_edit
from hotstate.json_types import JsonObject
from hotstate.text.names import own_command

Location = tuple[str, int, int]  # our name of the event, group, handler


MALFORMED_TABLE = '"hooks" in another form than {EVENT: [{"hooks": [{"type": ...}]}]}'


class HookFile:
    def __init__(
        self, client: Client, rejection: Callable[[JsonObject], str] | None = None
    ) -> None:
        """`rejection` takes the file's content, and says why the client would ignore it."""
        self._client, self.name, self._rejection = client, client.hook_file, rejection

    def open(self, plan: Plan) -> Settings:
        """Raises CannotEdit for a file that the client would reject."""
        settings = Settings(plan, self._client, self.name)
        content = settings.json.get(())
        assert isinstance(content, dict)
        table = content.get("hooks", {})
        found = "" if is_well_formed(table) else MALFORMED_TABLE
        if self._rejection and isinstance(table, dict):
            found = self._rejection(content)
        if found:
            raise CannotEdit(f"{self.name} has {found}, so the client ignores all of it.")
        return settings

    def install(
        self, plan: Plan, options: InstallOptions, handler: Callable[[str], JsonObject]
    ) -> None:
        wanted = options.events(self._client)
        with suggest_manual_edit(json.dumps(hook_table(wanted, handler), indent=2)):
            settings = self.open(plan)
            for event in wanted:
                self._put(plan, settings, event, handler(event))
            if options.removes_others:
                self._remove_all(plan, settings, wanted)

    def uninstall(self, plan: Plan) -> None:
        if any(map(_is_ours, plan.read_text(self.name).text.split("\n"))):
            self._remove_all(plan, Settings(plan, self._client, self.name, lenient=True), [])

    def _remove_all(self, plan: Plan, settings: Settings, kept_events: list[str]) -> None:
        for location in sorted(ours(settings), key=lambda location: location[1:], reverse=True):
            if location[0] not in kept_events:
                self._remove(plan, settings, location)

    def features(self, plan: Plan) -> set[str]:
        try:
            events = {event for event, _, _ in ours(self.open(plan))}
        except CannotEdit:
            return set()
        return {feature for feature, event in MAIN_EVENTS.items() if event in events}

    def _put(self, plan: Plan, settings: Settings, event: str, handler: JsonObject) -> None:
        """Codex ties trust to a handler's position, so ours is updated in place or appended."""
        locations = [location for location in ours(settings) if location[0] == event]
        for location in reversed(locations[1:]):
            self._remove(plan, settings, location)
        key = client_event(event)
        if locations:
            _, number, position = locations[0]
            group = groups(settings, event)[number]
            matcher = MATCHERS.get(event)
            if "matcher" not in group or group["matcher"] == matcher or len(group["hooks"]) == 1:
                if group.get("matcher") != matcher:
                    settings.json.remove(("hooks", key, number, "matcher"))
                settings.set(("hooks", key, number, "hooks", position), handler)
                return
            self._remove(plan, settings, locations[0])  # the matcher is another handler's too
        settings.set(("hooks", key, len(groups(settings, event))), _group(event, handler))

    def _remove(self, plan: Plan, settings: Settings, location: Location) -> None:
        event, number, position = location
        found = groups(settings, event)
        alone = len(found[number]["hooks"]) == 1
        moves_up = found[number + 1 :] if alone else found[number]["hooks"][position + 1 :]
        if moves_up and self._client.trusts_by_position:
            plan.notices.append(
                f"Warning: another {client_event(event)} hook moves up in {self.name} and loses "
                f"its trust. Approve it again in {self._client.title} (/hooks)."
            )
        group_path = ("hooks", client_event(event), number)
        settings.remove(group_path if alone else (*group_path, "hooks", position))


def hook_table(events: list[str], handler: Callable[[str], JsonObject]) -> JsonObject:
    table: JsonObject = {}
    for event in events:
        table.setdefault(client_event(event), []).append(_group(event, handler(event)))
    return {"hooks": table}


def _group(event: str, handler: JsonObject) -> JsonObject:
    return ({"matcher": MATCHERS[event]} if event in MATCHERS else {}) | {"hooks": [handler]}


def groups(settings: Settings, event: str) -> list[JsonObject]:
    found = settings.json.get(("hooks", client_event(event)))
    return found if isinstance(found, list) else []


def ours(settings: Settings) -> list[Location]:
    return [
        (event, number, position)
        for event in ALL_EVENTS
        for number, group in enumerate(groups(settings, event))
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for position, handler in enumerate(group["hooks"])
        if _is_ours(text := json.dumps(handler)) and (EDIT_EVENT in text) == (event == EDIT_EVENT)
    ]


def _is_ours(handler: str) -> bool:
    """A user's own hook may run our program too, for `report` say: only `hook` makes one ours."""
    return bool(re.search(TAG, handler)) or own_command(handler) == "hook"


def is_well_formed(table: object) -> bool:
    def is_group(group: object) -> bool:
        handlers = group.get("hooks", []) if isinstance(group, dict) else None
        has_list = isinstance(handlers, list)
        return has_list and all(isinstance(h, dict) and "type" in h for h in handlers or ())

    return isinstance(table, dict) and all(
        isinstance(found, list) and all(map(is_group, found)) for found in table.values()
    )
