"""`holdgate policy`"""

import json
import sys
from pathlib import Path

import click
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import TupleSchema

from proxy_addons.cli.explain import check_agent, judge_for
from proxy_addons.cli.lazy import LazyGroup
from proxy_addons.cli.options import Misuse, policy_option, read_policy
from proxy_addons.cli.output import say
from proxy_addons.decision.examples import judge_example, mismatch
from proxy_addons.model.places import find_policy
from proxy_addons.policy import Policy, PolicyError
from proxy_addons.policy.examples import Examples
from proxy_addons.policy.loader import load_document

file_argument = click.argument("file", required=False, type=click.Path(path_type=Path, dir_okay=False))


class _AsTyped(GenerateJsonSchema):
    """One value may stand where a list goes."""

    def tuple_schema(self, schema: TupleSchema) -> JsonSchemaValue:
        listed = super().tuple_schema(schema)
        return {"anyOf": [listed, listed["items"]]} if "items" in listed else listed


@click.group(cls=LazyGroup, sources={"learn": "rollout:learn", "replay": "rollout:replay_file"})
def policy() -> None:
    """Check, test, learn and replay a policy."""


@policy.command()
@file_argument
@policy_option
def check(file: Path | None, policy_path: Path | None) -> None:
    """Find the mistakes that would stop the gateway, but for unset variables and missing files."""
    path = file or policy_path or find_policy()
    loaded = read_policy(path)
    judge_for(loaded)
    say(f"{path or 'The built-in policy'} is valid. Rules: {len(loaded.rules):,}.")


@policy.command()
@file_argument
@policy_option
def test(file: Path | None, policy_path: Path | None) -> None:
    """Judge the example requests under `tests`, in FILE or else in the policy. Exits 1 if one is wrong."""
    loaded = read_policy(policy_path)
    try:
        examples = load_document(Examples, file).tests if file else loaded.tests
    except PolicyError as error:
        raise Misuse(str(error)) from None
    if not examples:
        raise Misuse("There is nothing to test. List requests under `tests`, each with `url` and `expect`.")
    judge, wrong = judge_for(loaded), 0
    for number, example in enumerate(examples, 1):
        check_agent(loaded, example.agent)
        if problem := mismatch(example, judge_example(judge, example)[0]):
            wrong += 1
            say(f"Test {number}, {example.name or f'{example.method} {example.url}'}: {problem}")
    say(f"{len(examples) - wrong} of {len(examples)} passed.")
    sys.exit(1 if wrong else 0)


@policy.command()
def schema() -> None:
    """Print the policy's JSON Schema, for editors."""
    click.echo(json.dumps(Policy.model_json_schema(schema_generator=_AsTyped), indent=2))
