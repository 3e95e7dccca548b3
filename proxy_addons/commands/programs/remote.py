"""What never speaks HTTP: remote shells, mail and raw sockets."""

import re
from collections.abc import Iterable, Iterator, Sequence

from proxy_addons.commands.loopback import all_loopback
from proxy_addons.commands.programs.arguments import parse
from proxy_addons.commands.programs.effects import Effect, Table
from proxy_addons.commands.programs.rules import always, verbs
from proxy_addons.commands.programs.storage import copies
from proxy_addons.model.command_kinds import Kind

_HOST_AND_PATH = r"[^/:]+:|\["
_SSH_VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_RSYNC_VALUED = """-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chown
    --chmod --usermap --groupmap --log-file --out-format --link-dest --backup-dir --rsync-path --port -T -B"""
_NETCAT_PLAIN = ("-z", "-v", "-n", "-u", "-4", "-6", "-N", "-C", "-w", "-i", "-q", "--wait")
_MAIL_VALUED = "-s -a -A -c -b -r -f -u -S -F -i -e"


def _ssh(words: Sequence[str]) -> Iterator[Effect]:
    arguments = parse(words, _SSH_VALUED, ordered=True)
    if arguments.operands and not arguments.has("-G -V -Q"):
        yield Kind.REMOTE_SHELL


def _mail(words: Sequence[str]) -> Iterator[Effect]:
    """With no recipient, these read the mailbox."""
    arguments = parse(words, _MAIL_VALUED)
    if arguments.operands or arguments.has("-s --subject -t -c -b -H"):
        yield Kind.EMAIL


def _netcat(words: Sequence[str]) -> Iterator[Effect]:
    """A proxy, a listener or a program on the socket may reach further than the host that is named."""
    arguments = parse(words, "-w -i -q -p -s --wait")
    plain = all(name in _NETCAT_PLAIN for name, _ in arguments.options)
    if not (
        plain
        and all_loopback([each for each in arguments.operands if not re.fullmatch(r"\d{1,5}(-\d+)?", each)])
    ):
        yield Kind.RAW_SOCKET


def _socat(words: Sequence[str]) -> Iterator[Effect]:
    ends = [end for end in parse(words, "-t -T").operands if end.upper() not in ("-", "STDIO", "/DEV/NULL")]
    if not all_loopback([re.sub(r"(?i)^(?:tcp|udp)[46]?(?:-connect)?:|,.*", "", end) for end in ends]):
        yield Kind.RAW_SOCKET


def _websocket(words: Sequence[str]) -> Iterator[Effect]:
    arguments = parse(words, "-c --connect -x --execute -H --header -w --wait")
    if not all_loopback(arguments.operands + arguments.values("-c --connect")):
        yield Kind.RAW_SOCKET


def _openssl(words: Sequence[str]) -> Iterable[Effect]:
    arguments = parse(words, "-connect -proxy -host")
    local = all_loopback(arguments.values("-connect")) and not arguments.has("-proxy -host")
    return [] if local else verbs(Kind.RAW_SOCKET, "s_client", unless="-help")(words)


PROGRAMS: Table = {
    "ssh": _ssh,
    "scp pscp": always(Kind.REMOTE_SHELL),
    "rsync": copies(_HOST_AND_PATH, _RSYNC_VALUED, unless="", either_way=True, kind=Kind.REMOTE_SHELL),
    "sftp psftp ftp lftp tftp ncftp ncftpput smbclient": always(Kind.REMOTE_SHELL),
    "slogin autossh mosh plink dbclient rsh rlogin rcp sshfs sshuttle ssh-copy-id": always(Kind.REMOTE_SHELL),
    "pssh parallel-ssh pdsh": always(Kind.REMOTE_SHELL),
    "ansible ansible-playbook": always(Kind.REMOTE_SHELL, unless="--syntax-check --list-hosts --list-tasks"),
    "gcloud": verbs(Kind.REMOTE_SHELL, "compute|cloud-shell ssh|scp"),
    "kubectl oc": verbs(Kind.REMOTE_SHELL, "exec|cp|attach|port-forward"),
    "croc wormhole": verbs(Kind.REMOTE_SHELL, "send"),
    "mail mailx s-nail mutt neomutt": _mail,
    "sendmail exim": always(Kind.EMAIL, unless="-bp -bv -bV"),
    "swaks msmtp ssmtp esmtp sendemail mailsend mpack smtp-cli": always(Kind.EMAIL),
    "aws": verbs(Kind.EMAIL, "ses|sesv2 send-*"),
    "nc ncat netcat nc.openbsd nc.traditional cryptcat telnet": _netcat,
    "socat": _socat,
    "websocat wscat": _websocket,
    "gnutls-cli mosquitto_pub": always(Kind.RAW_SOCKET),
    "openssl": _openssl,
    "ngrok": verbs(Kind.RAW_SOCKET, "http|tcp|tls|start"),
    "cloudflared": verbs(Kind.RAW_SOCKET, "tunnel run, tunnel --url"),
}
