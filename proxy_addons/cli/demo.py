"""`holdgate demo`"""

import signal
import time
from contextlib import suppress

import click


@click.command()
def demo() -> None:
    """Let scripted agents loose in a toy shop, and leave their drafts in a console for you to decide."""
    from proxy_addons import Guard
    from proxy_addons.demo.agent import TASKS, ScriptedAgent, guarded_turn
    from proxy_addons.demo.shop import Shop
    from proxy_addons.demo.stage import POLICY, running_gateway
    from proxy_addons.demo.website import PASSWORD, TASK, forge, push_change

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        forge(lambda news: click.echo(f"Forge:  {news}")) as policy,
        running_gateway(policy, CODER_PASSWORD=PASSWORD) as stage,
        Guard(POLICY, stage.proxy) as guard,
    ):
        agent = ScriptedAgent({name: guard.tool()(tool) for name, tool in Shop().tools.items()})
        click.echo("The agents are scripted, and the shop is a toy. Nothing leaves this computer.\n")
        for task in TASKS:
            click.echo(f"You:    {task}\nAnswer: {guarded_turn(agent, guard, task)}\n")
        click.echo(f"You:    {TASK}\nAnswer: {push_change(stage.proxy)}\n")
        link = f"{stage.admin.base_url}{stage.api('POST', '/links')['path']}"
        token = stage.admin.headers["Authorization"].split()[1]
        click.echo(f"Their drafts are waiting. Open {link}\nAfter two minutes, sign in with {token}")
        click.echo("What you approve happens here. Press Ctrl-C to end.\n")
        while True:
            for result in guard.run_approved().values():
                click.echo(f"Shop:   {result}")
            time.sleep(0.5)
