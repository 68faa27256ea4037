"""What a user can ask for, one module each.

`run(place, ...)` takes plain values and returns JSON data; `ok: false` in it means that a check
failed. `describe(data)` words that data for a person or an agent.
"""
