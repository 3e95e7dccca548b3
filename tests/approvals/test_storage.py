import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from proxy_addons.approvals import Refusal, State
from proxy_addons.model.verdict import Reason, refuse
from proxy_addons.runtime.store import Store
from proxy_addons.store import tables
from proxy_addons.store.database import StoreUnavailable
from proxy_addons.store.folder import StateFolder


def execute(office, statement):
    with office.store.database.writing() as connection:
        connection.exec_driver_sql(statement)


def dump(office):
    with office.store.database.reading() as connection:
        return repr([connection.execute(table.select()).all() for table in tables.metadata.tables.values()])


def test_the_migrations_make_the_tables_that_the_code_uses(office):
    with office.store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == tables.REVISION


def test_a_database_from_a_newer_release_is_left_alone(office):
    execute(office, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreUnavailable, match="newer"):
        office.another()


def test_another_key_is_named_as_the_cause(office, monkeypatch):
    monkeypatch.setenv("HOLDGATE_STORE_KEY", "another key altogether")
    with pytest.raises(StoreUnavailable, match="another key"):
        office.another()


@pytest.mark.parametrize(
    "url", ["mysql://me:hunter2@db/x", "hunter2", "sqlite://", "postgres://me:hunter2@127.0.0.1:9/x"]
)
def test_a_bad_database_url_is_reported_without_its_password(tmp_path, url):
    with pytest.raises(StoreUnavailable) as error:
        Store.open(StateFolder(tmp_path), url)
    assert "hunter2" not in str(error.value)


def test_messages_are_encrypted_and_then_erased(office, later):
    office.store.marks.set("a", "https://www.shop.com/", "a planted line", 60)
    office.send(sent := office.write(note="a private remark"))
    assert not any(text in dump(office) for text in ("private remark", "refunded", "planted line"))
    assert b"".join(office.store.vault.answer(sent.draft.id).body.chunks()) == b"refunded"
    waiting = office.write(2)
    later(3600)
    office.set_policy(approvals={"retention": "30m"})
    office.sweep()
    assert office.store.vault.request(sent.draft.id) is office.store.vault.answer(sent.draft.id) is None
    assert office.store.drafts.get(sent.draft.id).erased and office.store.vault.request(waiting.draft.id)


def test_a_stored_request_that_was_altered_is_not_read(office):
    draft = office.write().draft
    head = "SELECT data FROM chunks AS head WHERE head.number = 0 AND head.message = chunks.message"
    execute(office, f"UPDATE chunks SET data = ({head}) WHERE number = 1")
    with pytest.raises(StoreUnavailable, match="altered"):
        list(office.store.vault.request(draft.id).body.chunks())


def test_pages_hold_every_draft_once(office):
    made = [office.write(order) for order in range(7)]
    office.approve(made[3])
    first = office.store.drafts.page(list(State), 4)
    rest = office.store.drafts.page(list(State), 4, first[-1].seq)
    assert [draft.id for draft in first + rest] == [each.draft.id for each in reversed(made)]
    assert [draft.id for draft in office.store.drafts.starting_with(made[2].draft.id[:9])] == [
        made[2].draft.id
    ]
    assert office.store.drafts.starting_with("%") == []


def test_many_like_drafts_are_counted_together(office):
    for order in range(3):
        office.write(order, amount=2.5)
    office.write(agent="b")
    [crowd] = office.store.drafts.crowds(2, 100)
    assert (crowd.agent, crowd.name, crowd.drafts, crowd.amount) == ("a", "refunds", 3, 7.5)


def test_replicas_add_to_one_count(office):
    office.store.counters.add({"a": 2}, 1e12)
    assert office.store.counters.add({"a": 3, "b": 0}, 1e12) == {"a": 5}


def test_repeated_refusals_raise_one_escalation(office, later):
    def refused(url="https://www.shop.com/x"):
        refusal = Refusal("a", "POST", url, refuse(Reason.WRITE, "No.\0"), write=True)
        return office.store.refusals.record(refusal, office.settings)

    assert [refused(), refused(), refused("https://www.shop.com/y")] == [False] * 3
    later(601)
    assert [refused() for _ in range(4)] == [False, False, True, True]
    [escalation] = office.store.refusals.escalations()
    assert escalation.times == 4
    office.store.refusals.dismiss(escalation.id, "admin")
    assert not refused() and not office.store.refusals.escalations()


def test_the_audit_record_tells_a_draft_s_story(office):
    office.send(office.write())
    entries = office.store.audit.entries(0, 100)
    assert [(entry["event"], entry.get("by")) for entry in entries] == [
        ("held", None),
        ("approved", "admin"),
        ("sending", None),
        ("sent", None),
    ]
    found = office.store.audit.verify(entries[1]["hash"])
    assert (found.entries, found.head, found.problem) == (4, entries[-1]["hash"], None)


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        ("UPDATE audit SET entry = replace(entry, 'admin', 'other')", "Entry 2"),
        ("DELETE FROM audit WHERE seq = 3", "Entry 3"),
        ("DELETE FROM audit WHERE seq = 4", "cut short"),
    ],
)
def test_an_edit_to_the_audit_record_is_stopped_and_if_forced_is_found(office, edit, problem):
    office.send(office.write())
    head = office.store.audit.verify().head
    with pytest.raises(StoreUnavailable, match="append-only"):
        execute(office, edit)
    sqlite = ["DROP TRIGGER audit_no_update", "DROP TRIGGER audit_no_delete"]
    for statement in [*(["DROP TRIGGER audit_append_only ON audit"] if office.url else sqlite), edit]:
        execute(office, statement)
    assert problem in office.store.audit.verify(head).problem


def test_a_joined_retry_stores_nothing_more(office):
    office.write()
    office.write()
    with office.store.database.reading() as connection:
        assert sorted(connection.scalars(sa.select(tables.messages.c.role))) == ["preview", "request"]
