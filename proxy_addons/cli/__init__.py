"""The `holdgate` command. A command's module is imported only when it runs, to keep checks quick."""

import click

from proxy_addons.cli.lazy import LazyGroup

CHECKS = {
    "url": "explain:check_url",
    "command": "commands:check_command",
    "script": "commands:check_script",
    "result": "screens:check_result",
    "input": "screens:check_input",
    "output": "screens:check_output",
}
COMMANDS = {
    "serve": "serve:serve",
    "env": "env:env",
    "run": "run:run",
    "demo": "demo:demo",
    "holds": "queue:holds",
    "show": "show:show",
    "wait": "wait:wait",
    "approve": "queue:approve",
    "deny": "queue:deny",
    "resolve": "queue:resolve",
    "grants": "queue:grants",
    "revoke": "queue:revoke",
    "marks": "oversight:marks",
    "escalations": "oversight:escalations",
    "approvers": "oversight:approvers",
    "console": "oversight:console",
    "audit": "audit:audit",
    "backup": "upkeep:backup",
    "restore": "upkeep:restore",
    "rotate-key": "upkeep:rotate_key",
    "renew-ca": "upkeep:renew_ca",
    "explain": "explain:explain",
    "policy": "policy:policy",
    "services": "services:services",
    "exec": "commands:exec_script",
    "hook": "commands:hook",
    "mcp": "mcp:mcp",
}


@click.group("holdgate", cls=LazyGroup, sources=COMMANDS)
@click.version_option(package_name="holdgate")
def main() -> None:
    """The only way out of an AI agent's computer: reads pass, risky writes wait for a person."""


@main.group(cls=LazyGroup, sources=CHECKS)
def check() -> None:
    """Judge text without opening a socket. Exits 0 if allowed, 1 if not, 2 on misuse."""
