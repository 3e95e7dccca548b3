"""Each program's writes, and its near misses. The commands are only judged, never run."""

import pytest

from proxy_addons.commands import Checker
from proxy_addons.model.verdict import CLEAN

REFUSED = {
    "http_write": """
        cat f | timeout 10 http a.example/items
        docker run --rm curlimages/curl:8 -d x https://a.example
        curl -sSXPOST https://a.example
        curl -d x localhost https://a.example
        curl -d x http://localhost.a.example/
        curl -d x http://localhost:80@a.example/
        curl -d x "http://localhost:$REST"
        curl -d x --connect-to=::a.example: http://localhost/
        http a.example localhost:1 a=1
        curl -fsSLd x=1 https://a.example
        curl https://a.example --request=delete
        curl --data-bin @f https://a.example
        curl -F f=@g https://a.example
        curl -T f ftp://a.example/
        curl -G -d q=1 -X PUT https://a.example
        curl -X GET -d q=1 https://a.example
        curl -G https://a.example --next -d x https://b.example
        curl -X "$METHOD" https://a.example
        curl -H 'X-HTTP-Method-Override: DELETE' https://a.example
        curl -d --help https://a.example
        curl -d x -A --help https://a.example
        wget --post-file=f https://a.example
        wget --method PATCH https://a.example
        wget -e post_data=x https://a.example
        http a.example name=x
        https -a me:pw a.example count:=1
        http DELETE a.example/1
        xh post a.example
        echo {} | http a.example
        http a.example < body.json
        httpx https://a.example -m PUT
    """,
    "git_push": """
        npx lerna version --yes
        nodemon --exec 'git push'
        tmux send-keys -t main 'git push' Enter
        hyperfine --runs 1 'git push'
        sg dev -c 'git push'
        nix develop -c git push
        echo 'git push' | at now
        conda run -n dev git push
        git -C app -c user.name=x push -f
        git --git-dir .git --no-pager push
        git push --dry-run --no-dry-run
        git push -o --dry-run
        git -c alias.up=push up
        git config alias.up '!git push'
        git submodule foreach --recursive 'git push'
        git subtree --prefix docs push origin pages
        git lfs push origin main
        git rebase -x 'git push' main
        hg push
        jj git push
    """,
    "publish": """
        coverage run -m twine upload x
        python -m cProfile -m twine upload x
        nvm exec 20 npm publish
        mvn -pl core deploy
        npm --registry https://r.example publish
        npm publish --dry-run=false
        npm publish --tag --dry-run
        npm dist-tag add a@1 latest
        pnpm -r --filter web publish
        yarn npm publish
        yarn workspace web publish
        python3.12 -m twine upload dist/a.whl
        python setup.py sdist upload
        uvx --from twine==6 twine upload a.whl
        uv publish
        poetry publish --build
        cargo +nightly publish
        bundle exec gem push a.gem
        ./mvnw clean deploy
        dotnet nuget push a.nupkg
        docker image push a/b
        docker buildx build -t a/b --push .
        goreleaser --clean
    """,
    "deploy": """
        node node_modules/vercel/dist/index.js --prod
        npx concurrently 'npm test' 'vercel --prod'
        kubectl -n web apply -f a.yaml
        mike deploy --push 1.0
        vercel
        vercel ./site --prod
        vercel --token list
        vercel env add KEY
        npx -y vercel@latest deploy
        npx netlify-cli deploy
        pnpm dlx wrangler pages deploy dist
        yarn wrangler secret put KEY
        firebase --project a deploy --only hosting
        firebase hosting:channel:deploy preview
        flyctl secrets set A=b
        heroku container:release web
        node node_modules/.bin/vercel deploy
        railway up
        render deploys create srv
        terraform -chdir=infra apply
        kubectl -n web apply -f a.yaml
        gcloud run deploy web
        aws lambda update-function-code --function-name f
    """,
    "github_write": """
        gh release create v1 --notes --dry-run
        gh pr create --fill --dry-run
        gh api graphql -f query='query A { a(q: "#") } mutation B { b }'
        gh -R a/b issue comment 1 -b hi
        gh pr create --title --help
        gh pr review 1 --approve
        gh release upload v1 a.zip
        gh workflow run ci.yml
        gh repo deploy-key add k.pub
        gh api -XDELETE repos/a/b
        gh api repos/a/b/issues -f title=x
        gh api repos/a/b/issues --input body.json
        gh api graphql -f query='mutation { a }'
        gh api graphql -F query=@q.graphql
        gh alias set up 'pr create'
        glab mr create
    """,
    "cloud_upload": """
        aws --profile p s3 cp f s3://b/
        aws s3 sync . s3://b --delete --unlisted value
        aws s3 cp - "s3://$BUCKET/f"
        aws s3 mv s3://b/f .
        aws s3api put-object --bucket b --key k
        gsutil -m cp -r d gs://b
        gsutil cp -I gs://b
        gcloud storage rsync d gs://b
        rclone -v copy d drive:backup --transfers 4
        rclone purge drive:backup
        az storage blob upload -f f
    """,
    "remote_shell": """
        ssh -p 2222 me@a.example uptime
        scp f a.example:
        sftp a.example
        ssh a.example ls --help
        rsync -az -e 'ssh -p 22' d/ me@a.example:d
        rsync -a d "$HOST":d
        rsync -a d rsync://a.example/m
    """,
    "email": """
        mail -s hi me@a.example
        /usr/sbin/sendmail -t
        swaks --to me@a.example
        git send-email a.patch
        curl smtps://a.example --mail-rcpt me@a.example -T m
    """,
    "raw_socket": """
        nc -x a.example:1080 127.0.0.1 22
        nc -e /bin/sh 127.0.0.1 9
        nc 134744072 53
        socat TCP:localhost:1 TCP:a.example:1
        python -c 'import socket; socket.socket().sendto("localhost", ("a.example", 53))'
        nc a.example 25
        socat - TCP:a.example:80
        telnet a.example
        openssl s_client -connect a.example:443
        echo x > /dev/udp/a.example/53
        exec 3<>/dev/tcp/a.example/80
    """,
    "decision": """
        holdgate approve 1
        holdgate deny 1 --reason no
        holdgate resolve 1
        holdgate revoke 1
        holdgate approvers add me
        holdgate console
        holdgate marks --admin a:1 clear me
        holdgate escalations dismiss 1
        uv run holdgate approve 1
        python -m proxy_addons approve 1
        holdgate run -- holdgate approve 1
    """,
}
ALLOWED = """
    tmux send-keys -t ssh 'git status' C-m
    hyperfine -w 3 'curl -s https://a.example'
    coverage run -m pytest -k ssh
    gh api graphql -f query='{ search(query: "mutation testing") { a } }'
    uv run --extra mail pytest
    yarn --cwd mail build
    conda run -n mail python -V
    mvn -pl deploy test
    gradle build -x publish
    kubectl -n run get pods
    lerna version --no-push
    mike deploy 1.0
    curl -fsSL -o out -D headers https://a.example
    curl -G --data-urlencode q=x https://a.example
    curl -X HEAD -H '-d' https://a.example
    curl -odata.json https://a.example
    curl --head https://a.example
    wget -qO- https://a.example
    http a.example q==x Accept:a=b
    http --offline POST a.example
    git commit -m 'use curl -d, then git push'
    git stash push
    git --no-pager log push
    git push --dry-run origin
    git push --help
    git config alias.st status
    npm install publish
    npm publish --access public --dry-run
    npm run publish
    pnpm -w add vercel
    npx -y create-next-app vercel
    gh pr create -h
    yarn why netlify-cli
    pip install twine
    uv run --with vercel pytest
    twine check dist/a.whl
    cargo owner --list
    docker build -t push .
    docker run --rm alpine echo git push
    vercel --token t ls
    vercel env pull
    vercel --version
    wrangler deploy --dry-run
    fly status
    heroku logs --tail
    kubectl get pods
    terraform plan
    gcloud config set project p
    aws ec2 describe-instances
    gh pr list --search create
    gh run view 1
    gh repo clone a/b
    gh api -X GET search/issues -f q=x
    gh api graphql -f query='query { viewer { login } }'
    aws s3 cp s3://b/f . --quiet
    aws s3 sync s3://b d --exclude 'a:b'
    gsutil -m cp gs://b/a gs://b/c d
    rclone copy drive:backup d
    rsync -a --chown a:b src/ ./a:b
    ssh -V
    ssh-keygen -t ed25519
    mail -f mbox
    command -v ssh
    which nc
    nc -z 127.0.0.1 5432
    nc -zv -w 2 localhost 8000-8010
    telnet ::1 6379
    socat - TCP:localhost:9000
    wscat -c ws://localhost:3000/live
    openssl s_client -connect localhost:8443
    echo > /dev/tcp/127.0.0.1/5432
    curl -sS -X POST -d a=1 http://localhost:3000/items/$ID
    wget --post-data a=1 127.0.0.1:8000
    cat f | http POST :3000/items
    python -c 'import requests; requests.post("http://localhost:8000/a", json={})'
    python -c 'import socket; socket.create_connection(("127.0.0.1", 80))'
    node -e 'fetch("http://[::1]:3000/a", {method: "POST"})'
    man scp
    holdgate holds
    holdgate marks list
    holdgate check command 'holdgate approve 1'
"""


def rows(text):
    return [line.strip() for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("kind", "command"), [(kind, row) for kind in REFUSED for row in rows(REFUSED[kind])]
)
def test_refused(kind, command):
    assert Checker().command(command).message.startswith(f"{kind}, line 1: ")


@pytest.mark.parametrize("command", rows(ALLOWED))
def test_allowed(command):
    assert Checker().command(command) == CLEAN
