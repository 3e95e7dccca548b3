"""What Claude Code's tools will run, or leave in a file."""

from typing import Any


def shell_command(tool: str, tool_input: dict[str, Any]) -> str | None:
    """Monitor may watch a WebSocket instead, which the proxy judges."""
    is_shell = tool == "Bash" or (tool == "Monitor" and "command" in tool_input)
    return str(tool_input["command"]) if is_shell else None


def saved_text(tool_input: dict[str, Any], before: str) -> str:
    """An edit is judged with the whole file around it, since the import may be far from the call."""
    if "content" in tool_input:
        return str(tool_input["content"])
    text = before.replace("\r\n", "\n")
    for edit in tool_input.get("edits", [tool_input]):
        old = edit["old_string"].replace("\r\n", "\n")
        if old not in text:
            raise ValueError("the text to replace is not in the file.")
        text = text.replace(old, edit["new_string"], -1 if edit.get("replace_all") and old else 1)
    return text
