"""Everything that has changed since the first release, a function for each topic."""

import json
from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _bind_approvals()
    _remember_destinations()
    _remember_git_servers()
    _keep_tokens()
    _tell_runs_apart()
    _decide_as_a_team()
    _index_activity()
    _note_outcomes()


def _bind_approvals() -> None:
    """A draft's likeness takes the store key, so the store fills it in when it opens."""
    for name in ("likeness", "key_digests", "scope", "opens"):
        op.add_column("drafts", sa.Column(name, sa.Text()))
    op.add_column("drafts", sa.Column("keys", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("drafts", sa.Column("collector", sa.BigInteger()))
    op.create_index("drafts_alike", "drafts", ["likeness"])
    op.add_column("grants", sa.Column("scope", sa.Text()))
    op.execute(
        "UPDATE drafts SET scope = target, opens = 'the later steps, whatever their content' WHERE step"
    )
    op.execute("UPDATE grants SET scope = (SELECT scope FROM drafts WHERE drafts.id = grants.draft)")
    op.execute(
        "DELETE FROM grants WHERE approver != 'admin' AND approver NOT IN (SELECT name FROM approvers)"
    )


def _remember_git_servers() -> None:
    op.create_table(
        "git_servers",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("repository", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
    )
    op.create_index("git_servers_repository", "git_servers", ["repository"])


def _tell_runs_apart() -> None:
    op.create_table(
        "runs",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("password", sa.Text(), nullable=False),
        sa.Column("branches", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
    )
    op.create_index("runs_password", "runs", ["password"])


def _keep_tokens() -> None:
    op.add_column("drafts", sa.Column("retry_at", sa.Double()))
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("holder", sa.BigInteger()),
        sa.Column("sealed", sa.LargeBinary()),
    )


def _decide_as_a_team() -> None:
    for table, name in (("drafts", "owner"), ("drafts", "quorums"), ("approvers", "subject")):
        op.add_column(table, sa.Column(name, sa.Text()))
    op.add_column("approvers", sa.Column("groups", sa.Text(), nullable=False, server_default="[]"))
    op.add_column("approvers", sa.Column("read_only", sa.Boolean(), nullable=False, server_default="0"))
    op.add_column("approvers", sa.Column("vouched_until", sa.Double()))
    op.create_index("grants_live", "grants", ["agent", "expires_at"])
    op.create_table(
        "votes",
        sa.Column("draft", sa.Text(), primary_key=True),
        sa.Column("approver", sa.Text(), primary_key=True),
        sa.Column("terms", sa.Text(), nullable=False),
    )
    op.create_table(
        "slack_messages",
        sa.Column("draft", sa.Text(), primary_key=True),
        sa.Column("channel", sa.Text()),
        sa.Column("ts", sa.Text()),
        sa.Column("shown", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
    )


def _index_activity() -> None:
    """It starts with what the audit record already holds, so that older drafts have their timelines."""
    op.create_table(
        "reads",
        sa.Column("hour", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("agent", sa.Text(), primary_key=True),
        sa.Column("host", sa.Text(), primary_key=True),
        sa.Column("reads", sa.BigInteger(), nullable=False),
        sa.Column("last_at", sa.Double(), nullable=False),
    )
    texts = ("method", "url", "reason", "rule", "summary", "draft", "grant", "by", "note")
    activity = op.create_table(
        "activity",
        sa.Column(
            "seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False
        ),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in texts),
        sa.Column("status", sa.Integer()),
    )
    connection, last = op.get_bind(), 0
    page = sa.text("SELECT seq, entry FROM audit WHERE seq > :last ORDER BY seq LIMIT 5000")
    while entries := connection.execute(page, {"last": last}).all():
        last = entries[-1].seq
        if rows := [row for seq, entry in entries if (row := _as_activity(seq, entry, texts))]:
            connection.execute(activity.insert(), rows)
    op.create_index("activity_draft", "activity", ["draft", "at"])
    op.create_index("activity_grant", "activity", ["grant"])


def _as_activity(seq: int, entry: str, texts: tuple[str, ...]) -> dict[str, object] | None:
    """None for an entry that is about no agent, or is damaged, which `audit verify` reports."""
    try:
        facts = json.loads(entry)
        row = {
            "seq": seq,
            "at": datetime.fromisoformat(facts["time"]).timestamp(),
            "status": facts.get("status"),
        }
        facts |= {"draft": facts.get("hold"), "event": facts["event"], "agent": facts["agent"]}
    except (ValueError, TypeError, KeyError):
        return None
    for name in ("event", "agent", *texts):
        text = facts.get(name)
        row[name] = text and str(text).replace("\0", "").encode(errors="backslashreplace").decode()
    return row


def _note_outcomes() -> None:
    """Older answers are encrypted, so their status is all that can be gone by."""
    for name, kind in (("outcome", sa.Text()), ("slot", sa.Text()), ("once", sa.Boolean())):
        op.add_column("drafts", sa.Column(name, kind))
    op.add_column("drafts", sa.Column("routine_in", sa.Text()))
    by_status = "CASE WHEN status >= 400 THEN 'rejected' ELSE 'succeeded' END"
    op.execute(f"UPDATE drafts SET outcome = {by_status} WHERE state = 'sent'")


def _remember_destinations() -> None:
    op.create_table(
        "sightings",
        sa.Column("agent", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("evidence", sa.LargeBinary()),
        sa.Column("expires_at", sa.Double(), nullable=False),
    )
    op.create_index("sightings_by_age", "sightings", ["agent", "expires_at"])
