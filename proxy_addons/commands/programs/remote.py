"""What never speaks HTTP: remote shells, mail and raw sockets."""

from collections.abc import Iterator, Sequence

from proxy_addons.commands.programs.arguments import parse
from proxy_addons.commands.programs.effects import Effect, Table
from proxy_addons.commands.programs.rules import always, verbs
from proxy_addons.commands.programs.storage import copies
from proxy_addons.model.command_kinds import Kind

_HOST_AND_PATH = r"[^/:]+:|\["
_SSH_VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_RSYNC_VALUED = """-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chown
    --chmod --usermap --groupmap --log-file --out-format --link-dest --backup-dir --rsync-path --port -T -B"""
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
    "nc ncat netcat nc.openbsd nc.traditional cryptcat socat telnet": always(Kind.RAW_SOCKET),
    "websocat wscat gnutls-cli mosquitto_pub": always(Kind.RAW_SOCKET),
    "openssl": verbs(Kind.RAW_SOCKET, "s_client", unless="-help"),
    "ngrok": verbs(Kind.RAW_SOCKET, "http|tcp|tls|start"),
    "cloudflared": verbs(Kind.RAW_SOCKET, "tunnel run, tunnel --url"),
}
