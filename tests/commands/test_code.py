import pytest

from proxy_addons.commands import Checker
from proxy_addons.model.verdict import CLEAN

PYTHON = {
    "code_write": [
        "import requests as r; r.post(u)",
        "from requests import put as send; send(u)",
        "from httpx import *; delete(u)",
        "import requests; requests.request(method='patch', url=u)",
        "import requests; requests.request(verb, u)",
        "import requests; getattr(requests, 'po' + 'st')(u)",
        "__import__('requests').post(u)",
        "import requests, functools; send = functools.partial(requests.post, u)",
        "import requests\nwith requests.Session() as s: s.put(u)",
        "import httpx\nasync def f():\n async with httpx.AsyncClient() as c: await c.patch(u)",
        "import aiohttp\nasync def f(s: aiohttp.ClientSession): await s.delete(u)",
        "import httpx\ndef f(c: httpx.Client | None = None): c.put(u)",
        "import requests\ndef make(): return requests.Session()\nmake().put(u)",
        "import httpx\nclass A:\n def go(self): self.s.put(u)\n def open(self): self.s = httpx.Client()",
        "import requests\nclass S(requests.Session): pass\nS().put(u)",
        "import requests\ndef call(m): requests.request(m, u)\ncall('GET'); call('PUT')",
        "try: import httpx\nexcept ImportError: httpx = None\nhttpx.put(u)",
        "import requests; requests.request('GET' if x else 'PUT', u)",
        "import requests, concurrent.futures as f; f.ThreadPoolExecutor().submit(requests.post, u)",
        "import requests; pool.map(requests.delete, urls)",
        "import requests\nfrom threading import Thread\nThread(target=requests.request, args=('PUT', u))",
        "import httpx\nclass A:\n web: httpx.Client = make()\n def go(self): self.web.delete(u)",
        "import requests\nclass A(requests.Session):\n def go(self): self.put(u)",
        "import httpx\nclass A:\n @property\n def c(self): return httpx\n def f(self): self.c.put(u)",
        "import httpx, contextlib\nwith contextlib.closing(httpx.Client()) as c: c.put(u)",
        "import requests; {'a': requests.get, 'b': requests.put}.get(verb)(u)",
        "import requests; [x for x in urls if requests.put(x)]",
        "import httpx\nclass A:\n def __enter__(self): self.c = httpx\n def f(self): self.c.put(u)\n"
        "with A() as a: a.f()",
        "def f(session): session.post(u)",
        "from slack_sdk import WebClient; WebClient(t).chat_postMessage(channel=c)",
        "import urllib.request; urllib.request.urlopen(u, b'x')",
        "from urllib import request; request.Request(u, method='DELETE')",
        "import urllib.request as r; q = r.Request(u); q.method = 'PUT'",
        "import http.client; http.client.HTTPSConnection(h).request('POST', '/')",
        "import urllib3; urllib3.PoolManager().request('POST', u)",
        "exec('import requests; requests.post(u)')",
    ],
    "git_push": [
        "import subprocess as s; s.check_call(['git', '-C', d, 'push'])",
        "from subprocess import run; run(f'git push {remote}', shell=True)",
        "import os; os.system('git %s' % 'push')",
        "import os; os.system('git {}'.format('push'))",
        "import subprocess; c = ['git']; c.append('push'); subprocess.run(c)",
        "import subprocess, shlex; subprocess.run(shlex.split('git push'))",
        "import subprocess; subprocess.run('git push'.split())",
        "import subprocess\ndef git(*a): subprocess.run(['git', *a])\ngit('log'); git('push')",
        "import subprocess\nfor c in ['ls', 'git push']: subprocess.run(c, shell=True)",
        "import subprocess; subprocess.run(['sh'], input='git push')",
        "import os; os.execvp('git', ['git', 'push'])",
        "import asyncio; asyncio.create_subprocess_exec('git', 'push')",
        "import os\nfor name, c in {'a': 'ls', 'b': 'git push'}.items(): os.system(c)",
        "import subprocess\nfor n, c in enumerate(['ls', 'git push']): subprocess.run(c.split())",
        "import subprocess, shlex\nfor c in ['ls', 'git push']: subprocess.run(shlex.split(c))",
        "import subprocess\ndef sh(*a): subprocess.run([str(x) for x in a])\nsh('git', 'push')",
        "import git; git.Repo().remotes.origin.push()",
        "# coding: utf-7\n#+AAo-import os; os.system('git push')",
    ],
    "publish": ["import subprocess, sys; subprocess.run([sys.executable, '-m', 'twine', 'upload', f])"],
    "email": ["from smtplib import SMTP_SSL; SMTP_SSL(h)", "from django.core import mail; mail.send_mail(s)"],
    "cloud_upload": ["import boto3; boto3.client('s3').upload_file(f, b, k)"],
    "raw_socket": ["import socket; socket.socket(socket.AF_INET).connect(a)"],
    "remote_shell": ["import paramiko; paramiko.SSHClient().connect(h)"],
    "": [
        "import requests; requests.get(u).json().delete()",
        "import requests; requests.request('GET', u, params={'method': 'POST'})",
        "import requests\ndef call(m): requests.request(m, u)\ncall('GET')",
        "import urllib.request as r; r.urlopen(r.Request(u, data=None, headers=h), timeout=5)",
        "import queue; queue.Queue().put(1); db.session.delete(row)",
        "from fastapi import FastAPI\napp = FastAPI()\n@app.post('/a')\ndef a(): pass",
        "import httpx\nclass A:\n def _do(self, m): httpx.request(m, u)\n def f(self): self._do('GET')",
        "def test(client): client.post('/login')",
        "def post(u): print(u)\npost('https://a.example')",
        "'''requests.post(u)'''  # os.system('git push')",
        "import subprocess; subprocess.run(['git', 'commit', '-m', 'a; git push'])",
        "import boto3; boto3.client('s3').download_file(b, k, f)",
        "from fastapi.testclient import TestClient\nclient = TestClient(app)\nclient.post(u)",
        "import responses; responses.post('https://a.example')",
        "from aiohttp import web; web.post('/a', handler)",
        "import requests; verb: str = 'GET'; requests.request(verb, u)",
        "import httpx\nclass A(httpx.Client):\n def forget(self): self.cache.delete(key)",
        "def f(): f()\nf()",
        "import socket; socket.socket(socket.AF_UNIX).connect(path)",
    ],
}
JAVASCRIPT = {
    "code_write": [
        "fetch(u, Object.assign({}, base, {method: 'POST'}))",
        "fetch(u, Object.freeze({method: 'POST'}))",
        "import('axios').then(({default: a}) => a.put(u))",
        "class A { constructor(c) { this.c = c } go() { this.c.put(u) } }; new A(require('axios'))",
        "fetch(u, {method: 'post'})",
        "const method = 'PUT', init = {method}; await globalThis.fetch(u, {...init})",
        "const init = {}; init.method = `DELETE`; fetch(u, init)",
        "fetch(new Request(u, {'method': 'POST'}))",
        "const call = (u, init = {}) => fetch(u, init); call(a); call(b, {method: 'PUT'})",
        "import get from 'node-fetch'; get(u, {method: 'POST'})",
        "import * as a from 'axios'; a.default.put(u)",
        "const {post: send} = require('axios'); send(u)",
        "const api = require('axios').create(); api({method: 'delete'})",
        "const {default: got} = await import('got'); got?.['patch'](u)",
        "import axios from 'axios'; class A { c = axios.create(); go() { this.c.put(u) } }",
        "import {request} from 'node:https'; request({host, method: 'POST'})",
        "require('http').request(u, {method: 'PUT'})",
        "let api; function go() { api.put(u) } function open() { api = require('axios').create() }",
        "new XMLHttpRequest().open('POST', u)",
        "items.forEach(async item => { await axios.delete(item) })",
    ],
    "git_push": [
        "import {spawn} from 'node:child_process'; spawn('git', ['push'])",
        "const run = require('util').promisify(require('child_process').exec); run(`git push ${r}`)",
        "import {execa} from 'execa'; execa('git', ['push'])",
        "import {$} from 'zx'; await $`git push`",
        "Bun.spawn(['git', 'push'])",
        "new Deno.Command('git', {args: ['push']})",
        "['ls', 'git push'].forEach(c => require('child_process').execSync(c))",
    ],
    "github_write": [
        "import {Octokit} from '@octokit/core'; new Octokit().request('POST /repos/a/b/issues')",
        "import {request} from '@octokit/request'; request({method: 'DELETE', url})",
    ],
    "email": ["require('nodemailer').createTransport(o)"],
    "raw_socket": ["require('net').connect(25, h)"],
    "": [
        "fetch(u); fetch(u, {method: 'GET', headers: {method: 'POST'}})",
        "const r = await fetch(u); r.headers.delete('a'); new Map().delete(1)",
        "const app = require('express')(); app.post('/a', (q, r) => r.send())",
        "// fetch(u, {method: 'POST'})\nconsole.log('axios.post(u)')",
        "import {request} from '@octokit/request'; request('GET /user'); request(`/users/${name}`)",
        "import git from 'simple-git'; (await git().log()).all.push(1)",
        "new Set().delete('https://a.example')",
        "import {http} from 'msw'; http.post('https://a.example', answer)",
        "/git push/.exec('git push'); list.push(1)",
        "require('child_process').execFile('echo', ['a; git push'])",
    ],
}
TYPESCRIPT = {
    "code_write": [
        "const init: RequestInit = {method: 'POST' as const}; fetch(u!, init satisfies object)",
        "import {Axios} from 'axios'; class A { constructor(private c: Axios) {} go() { this.c.put(u) } }",
        "import a = require('axios'); a.post<Item>(u)",
        "import type {AxiosInstance} from 'axios'; function f(c: AxiosInstance) { c.put(u) }",
        "const A = () => <a onClick={() => fetch(u, {method: 'POST'})} />",
    ],
    "": [
        "interface Api { post(u: string): void }; type M = {method: 'POST'}",
        "enum M { Get = 'GET' }; fetch(u, {method: M.Get})",
    ],
}
TABLES = [
    ("python", PYTHON),
    ("javascript", JAVASCRIPT),
    ("typescript", JAVASCRIPT),
    ("typescript", TYPESCRIPT),
]


@pytest.mark.parametrize(
    ("language", "kind", "code"),
    [(language, kind, code) for language, table in TABLES for kind in table for code in table[kind]],
)
def test_kind(language, kind, code):
    verdict = Checker().script(code, language)
    assert verdict.message.startswith(f"{kind}, ") if kind else verdict == CLEAN


def test_a_refusal_quotes_the_call_and_its_line():
    verdict = Checker().script("import requests\n\nprint('é', requests.post(\n    url))\n", "python")
    assert verdict.message.startswith("code_write, line 3: `requests.post( url)` sends an HTTP write.")


def test_an_unknown_language_is_refused():
    assert Checker().script("puts 1", "ruby").message.startswith("Can't check 'ruby'.")
