"""Publishing to package, image and model registries."""

from functools import partial

from proxy_addons.commands.programs.effects import Table
from proxy_addons.commands.programs.rules import always, ignoring, verbs
from proxy_addons.model.command_kinds import Kind

_publish = partial(verbs, Kind.PUBLISH)

_NPM = """publish|pub|unpublish|deprecate|undeprecate, dist-tag|dist-tags|tag|owner add|set|rm|remove,
    access set|grant|revoke|public|restricted"""
_IMAGES = """push, image|manifest|compose|plugin|artifact push, build|buildx|builder|compose --push,
    build|buildx|builder ... type=registry*|*push=true*, buildx imagetools create, compose publish"""
_GRADLE = "publish|*:publish|publish*Repository|publishPlugins|publishTo*Central*|publishToSonatype|jib"

PROGRAMS: Table = {
    "npm pnpm bun": _publish(f"{_NPM}, recursive publish", unless="--dry-run"),
    "yarn": _publish(f"{_NPM}, npm publish, npm tag add|remove", unless="--dry-run"),
    "lerna changeset changesets jsr deno rush": _publish("publish", unless="--dry-run"),
    "np semantic-release release-it": always(Kind.PUBLISH, unless="--dry-run -d --preview"),
    "vsce ovsx": _publish("publish|unpublish"),
    "web-ext": _publish("sign"),
    "twine": _publish("upload|register"),
    "uv poetry flit hatch pdm rye": _publish("publish", unless="--dry-run"),
    "maturin": _publish("publish|upload"),
    "devpi anaconda conan": _publish("upload|push"),
    "cargo": _publish(
        "publish|yank, owner --add|-a|--remove|-r, release --execute|-x, workspaces|ws publish",
        unless="--dry-run -n",
    ),
    "gem": _publish("push|yank, owner --add|-a|--remove|-r"),
    "rake": _publish("release"),
    "mvn mvnw mvnd": ignoring(
        "-pl --projects -P -f",
        _publish("... deploy|deploy:*|*:deploy|*:deploy-file|release:perform|jib:build"),
    ),
    "gradle gradlew": ignoring("-x --exclude-task -p", _publish(f"... {_GRADLE}", unless="--dry-run -m")),
    "sbt lein": _publish("... publish|publishSigned|deploy"),
    "dotnet": _publish("nuget push|delete"),
    "nuget choco": _publish("push|delete"),
    "dart flutter": _publish("pub publish", unless="--dry-run -n"),
    "mix": _publish("hex.publish|hex.retire", unless="--dry-run"),
    "rebar3": _publish("hex publish"),
    "gleam elm opam swift-package-registry ansible-galaxy": _publish("publish, collection publish"),
    "cabal stack luarocks snapcraft": _publish("upload|release"),
    "pod": _publish("trunk push|delete|deprecate, repo push"),
    "cpan-upload dput dupload": always(Kind.PUBLISH),
    "goreleaser": _publish("release|publish, $", unless="--snapshot --skip-publish --skip=publish"),
    "docker podman buildah nerdctl docker-compose": _publish(_IMAGES),
    "helm oras cachix buf": _publish("push|cm-push"),
    "crane": _publish("push|copy|cp|tag|delete|mutate"),
    "skopeo": _publish("copy|sync * docker://*, delete"),
    "ollama": _publish("push"),
    "hf huggingface-cli": _publish("upload|upload-large-folder, repo create|delete"),
    "fastlane": _publish("deliver|pilot|supply"),
    "eas expo": _publish("submit|publish|update"),
}
