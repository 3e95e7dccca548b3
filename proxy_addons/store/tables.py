"""The tables. A change here needs a migration too. Times are seconds since the epoch."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0002"

metadata = MetaData()


def _serial() -> Column[int]:
    return Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _required(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def _optional(*names: str) -> list[Column[str]]:
    return [Column(name, Text) for name in names]


drafts = Table(
    "drafts",
    metadata,
    _serial(),
    *_required("id", "agent", "kind", "state", "fingerprint", "operation", "target", "summary", "why"),
    *_required("method", "url"),
    *_optional("rule", "amount", "recipients", "decided_by", "note"),
    Column("reversible", Boolean),
    Column("money", Boolean),
    Column("step", Boolean, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("evidence", LargeBinary),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("earlier_sent_at", Double),
    Column("decided_at", Double),
    Column("sender", BigInteger),
    Column("retry_at", Double),
    Column("sent_at", Double),
    Column("status", Integer),
    Column("collectable", Boolean, nullable=False),
    Column("finished_at", Double),
    Column("erased", Boolean, nullable=False),
    *_optional("likeness", "key_digests", "scope", "opens"),
    Column("keys", Integer, nullable=False, server_default="0"),
    Column("collector", BigInteger),
    *_optional("owner", "quorums"),
    *_optional("outcome", "slot"),
    Column("once", Boolean),
    *_optional("routine_in"),
    Index("drafts_alike", "likeness"),
    Index("drafts_id", "id", unique=True),
    Index("drafts_identical", "fingerprint", "seq"),
    Index("drafts_state", "state", "seq"),
    Index("drafts_agent", "state", "agent", "size"),
    Index("drafts_due", "state", "expires_at"),
    Index("drafts_retention", "erased", "finished_at"),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Text, primary_key=True),
    *_optional("draft", "role"),
    Column("created_at", Double, nullable=False),
    Index("messages_draft", "draft"),
)

chunks = Table(
    "chunks",
    metadata,
    Column("message", Text, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("data", LargeBinary, nullable=False),
)

grants = Table(
    "grants",
    metadata,
    Column("id", Text, primary_key=True),
    *_required("agent", "operation", "target", "draft", "approver"),
    *_optional("rule", "amount", "recipients", "scope"),
    Column("for_retry", Boolean, nullable=False),
    Column("uses_left", Integer, nullable=False),
    Column("steps_left", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Index("grants_scope", "agent", "operation"),
    Index("grants_live", "agent", "expires_at"),
)

marks = Table(
    "marks",
    metadata,
    Column("agent", Text, primary_key=True),
    Column("evidence", LargeBinary, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)

sightings = Table(
    "sightings",
    metadata,
    Column("agent", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("evidence", LargeBinary),
    Column("expires_at", Double, nullable=False),
    Index("sightings_by_age", "agent", "expires_at"),
)

refusals = Table(
    "refusals",
    metadata,
    _serial(),
    Column("at", Double, nullable=False),
    *_required("agent", "step", "method", "url", "reason", "message"),
    *_optional("suggestion"),
    Index("refusals_agent", "agent", "seq"),
    Index("refusals_step", "step", "at"),
    sqlite_autoincrement=True,
)

escalations = Table(
    "escalations",
    metadata,
    Column("id", Text, primary_key=True),
    *_required("agent", "step", "method", "url", "reason", "message"),
    Column("times", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("dismissed_at", Double),
    Index("escalations_step", "step", unique=True),
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
    Column("expires_at", Double, nullable=False),
)

passes = Table(
    "passes",
    metadata,
    _serial(),
    *_required("agent", "rule"),
    Column("expires_at", Double, nullable=False),
    Index("passes_rule", "agent", "rule", "expires_at"),
)

git_servers = Table(
    "git_servers",
    metadata,
    _serial(),
    *_required("repository"),
    Column("expires_at", Double, nullable=False),
    Index("git_servers_repository", "repository"),
)

approvers = Table(
    "approvers",
    metadata,
    Column("name", Text, primary_key=True),
    *_required("token"),
    Column("created_at", Double, nullable=False),
    Column("groups", Text, nullable=False, server_default="[]"),
    Column("read_only", Boolean, nullable=False, server_default="0"),
    *_optional("subject"),
    Column("vouched_until", Double),
)

votes = Table(
    "votes",
    metadata,
    Column("draft", Text, primary_key=True),
    Column("approver", Text, primary_key=True),
    *_required("terms"),
)

activity = Table(
    "activity",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    *_required("event", "agent"),
    *_optional("method", "url", "reason", "rule", "summary", "draft", "grant", "by", "note"),
    Column("status", Integer),
    Index("activity_draft", "draft", "at"),
    Index("activity_grant", "grant"),
)

reads = Table(
    "reads",
    metadata,
    Column("hour", Integer, primary_key=True, autoincrement=False),
    Column("agent", Text, primary_key=True),
    Column("host", Text, primary_key=True),
    Column("reads", BigInteger, nullable=False),
    Column("last_at", Double, nullable=False),
)

slack_messages = Table(
    "slack_messages",
    metadata,
    Column("draft", Text, primary_key=True),
    *_optional("channel", "ts"),
    Column("shown", BigInteger, nullable=False),
    Column("due_at", Double, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    *_required("token"),
    Column("expires_at", Double, nullable=False),
)

notices = Table(
    "notices",
    metadata,
    Column("id", Text, primary_key=True),
    *_required("payload"),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Double, nullable=False),
    Index("notices_due", "due_at"),
)

audit = Table(
    "audit",
    metadata,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    *_required("entry", "hash"),
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", BigInteger),
    Column("sealed", LargeBinary),
)

runs = Table(
    "runs",
    metadata,
    Column("name", Text, primary_key=True),
    *_required("password", "branches"),
    Column("sealed", LargeBinary, nullable=False),
    Column("expires_at", Double, nullable=False),
    Index("runs_password", "password"),
)

settings = Table("settings", metadata, Column("name", Text, primary_key=True), *_required("value"))
