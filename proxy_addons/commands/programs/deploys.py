"""Changing a hosted site or service."""

from collections.abc import Iterator, Sequence
from functools import partial

from proxy_addons.commands.programs.arguments import parse
from proxy_addons.commands.programs.effects import Effect, Table
from proxy_addons.commands.programs.rules import always, any_of, each, ignoring, verbs, when
from proxy_addons.model.command_kinds import Kind

_deploy = partial(verbs, Kind.DEPLOY)

_CHANGE = "add|create|set|unset|put|update|import|rm|remove|delete|destroy"
_VERCEL_VALUED = """-t --token -S --scope -A --local-config -Q --global-config --cwd -e --env -b --build-env
    -m --meta --regions --target -n --name -T --team"""
_VERCEL_COMMANDS = """alias aliases bisect blob build cache cert certs curl dev dns domain domains env git
    help init inspect install integration link list login logout logs ls open project projects pull secret
    secrets switch target team teams telemetry upgrade whoami"""
_AWS_CHANGES = any_of(
    """create-* update-* delete-* put-* run-* start-* stop-* terminate-* modify-* reboot-* attach-* detach-*
    register-* deregister-* authorize-* change-* execute-* publish* send-* invoke deploy"""
)


def _vercel(words: Sequence[str]) -> Iterator[Effect]:
    """With no subcommand, or a folder in its place, vercel deploys."""
    arguments = parse(words, _VERCEL_VALUED)
    verb = next(iter(arguments.operands), "deploy")
    if verb not in _VERCEL_COMMANDS.split() and not arguments.has("-v --version -h"):
        yield Kind.DEPLOY


PROGRAMS: Table = {
    "vercel vc": each(
        _vercel,
        _deploy(f"alias|env|domains|dns|certs|project|secrets|blob {_CHANGE}|buy|move|issue, alias *.* *.*"),
    ),
    "netlify ntl": _deploy(
        "deploy, sites:create|sites:delete|env:set|env:unset|env:import|env:clone|blobs:set|blobs:delete,"
        "api create*|update*|delete*|restore*|rollback*"
    ),
    "wrangler": _deploy(
        f"""deploy|publish|rollback|delete, pages|versions|triggers deploy|publish|upload,
        secret|kv:*|d1|queues {_CHANGE}|bulk, kv|r2|pages * {_CHANGE}, d1 execute|migrations --remote""",
        unless="--dry-run --local",
    ),
    "firebase": _deploy(
        """deploy, *:deploy|*:delete|*:create|*:set|*:unset|*:update|*:push|*:remove|*:import|*:disable,
        hosting:clone|appdistribution:distribute|ext:install""",
        unless="--dry-run",
    ),
    "fly flyctl": each(
        _deploy(
            f"""deploy|launch|destroy, scale count|vm|memory,
            apps|secrets|machine|machines|volumes|certs|postgres {_CHANGE}|run|restart|deploy|start|stop""",
            unless="--build-only",
        ),
        verbs(Kind.REMOTE_SHELL, "ssh console|sftp, sftp|console"),
    ),
    "heroku": _deploy(
        """create|destroy|deploy|deploy:*|rollback|restart|run|run:*|scale|ps:scale|ps:restart|ps:stop,
        *:push|*:release|*:create|*:destroy|*:set|*:unset|*:add|*:remove|*:rollback|*:promote|*:rename,
        *:reset|maintenance:on|maintenance:off"""
    ),
    "railway": _deploy("up|deploy|redeploy|down|add|delete, variables --set, variable|variables set|delete"),
    "render": _deploy(
        "deploy|restart, deploys|jobs create|cancel, services create|update|delete, blueprint launch"
    ),
    "surge": _deploy("*, $", besides="list|login|logout|whoami|token"),
    "gh-pages": always(Kind.DEPLOY, unless="--no-push -n"),
    "ghp-import mike": when("-p --push", Kind.DEPLOY, "-m -b -r -c -t"),
    "mkdocs": _deploy("gh-deploy"),
    "docusaurus hugo hexo swa eb kamal cap dep clasp eas modal skaffold deployctl deno": _deploy("deploy"),
    "serverless sls sst sam cdk cdktf chalice zappa copilot": _deploy(
        "deploy|destroy|remove|delete|undeploy|rollback|sync, svc|env|job deploy"
    ),
    "amplify": _deploy("publish|push|delete"),
    "azd": _deploy("up|deploy|provision|down"),
    "func": _deploy("azure functionapp publish"),
    "cf": _deploy("push|delete"),
    "supabase": _deploy("functions deploy|delete, db|config push, secrets set|unset", unless="--dry-run"),
    "doctl": _deploy("apps|compute|serverless|kubernetes ... create|create-*|update|delete|deploy"),
    "terraform tofu terragrunt": _deploy("apply|destroy, run-all apply|destroy"),
    "pulumi": _deploy("up|update|destroy"),
    "kubectl oc": ignoring(
        "-n --namespace --context",
        _deploy(
            "apply|create|replace|patch|delete|scale|set|edit|run|expose|drain, rollout restart|undo",
            unless="--dry-run --dry-run=client --dry-run=server",
        ),
    ),
    "helm": _deploy("install|upgrade|uninstall|rollback|delete", unless="--dry-run"),
    "gcloud": _deploy(
        "... deploy|create|delete|update|submit", besides="config|components|auth|storage|help|topic"
    ),
    "az": _deploy(
        "... deploy|up|create|delete|update|config-zip", besides="config|extension|storage|bicep|find"
    ),
    "aws": _deploy(
        f"* {_AWS_CHANGES}",
        unless="--dry-run",
        besides="s3|s3api|ses|sesv2|configure, eks update-kubeconfig, logs|athena start-query*, ... help",
    ),
}
