"""The policy as it applies to one run. The policy's own rules and secrets come first."""

from proxy_addons.policy import Policy
from proxy_addons.policy.rules import Rule
from proxy_addons.policy.runs import Run
from proxy_addons.policy.secrets import Secret, placeholder_variables


def policy_for(policy: Policy, run: Run) -> Policy:
    lent = [
        Secret(
            name=key.variable, env=key.variable, variables=(key.variable,), hosts=key.hosts, query=key.query
        )
        for key in run.plan.keys
        if key.variable in lent_values(policy, run)
    ]
    quiet = [
        Rule.model_validate(
            unwanted.model_dump(exclude_defaults=True)
            | {"name": "telemetry", "methods": ("POST", "PUT", "PATCH"), "action": "refuse", "quiet": True}
            | {"use_instead": "Carry on without it."}
        )
        for unwanted in run.plan.quiet
    ]
    return policy.model_copy(update={"secrets": (*policy.secrets, *lent), "rules": (*policy.rules, *quiet)})


def lent_values(policy: Policy, run: Run) -> dict[str, str]:
    """The run's keys, by name, but for those whose variable or name the policy uses itself."""
    taken = {*placeholder_variables(policy.secrets, run.principal.agent)}
    taken |= {name for secret in policy.secrets for name in (secret.name, secret.env) if name}
    return {key.variable: key.value for key in run.plan.keys if key.variable not in taken}
