"""Everything that has changed since the first release, a function for each topic."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _bind_approvals()
    _keep_tokens()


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


def _keep_tokens() -> None:
    op.add_column("drafts", sa.Column("retry_at", sa.Double()))
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("holder", sa.BigInteger()),
        sa.Column("sealed", sa.LargeBinary()),
    )
