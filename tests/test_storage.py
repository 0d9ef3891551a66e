import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from helpers import fingers, touch

from livefuse import Site
from livefuse.errors import SiteError, StorageError, UnknownPersonError
from livefuse.finger import Gallery, extract
from livefuse.site import index, schema
from livefuse.site.store import Store
from livefuse.site.vault import Vault


def execute(site, statement):
    with site.storage.database.writing() as connection:
        result = connection.execute(statement)
        return result.scalars().all() if result.returns_rows else None


def sealed(site):
    return execute(site, sa.select(schema.templates.c.sealed))


def on_disk(site, request):
    folder = site.storage.database.folder
    if folder is None:
        with site.storage.database.reading() as connection:
            connection.exec_driver_sql("CHECKPOINT")
        folder = request.getfixturevalue("postgres").folder / "data" / "base"
        with site.storage.database.reading() as connection:
            folder /= str(
                connection.exec_driver_sql("SELECT oid FROM pg_database WHERE datname = current_database()").scalar()
            )
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_the_migrations_build_the_tables_that_the_code_expects(stored_site):
    with stored_site.storage.database.reading() as connection:
        context = MigrationContext.configure(connection)
        assert (compare_metadata(context, schema.metadata), context.get_current_revision()) == ([], schema.REVISION)


def test_the_index_follows_any_run_of_changes_and_repacks_little(stored_site, monkeypatch):
    monkeypatch.setattr(index, "SHELF_SIZE", 3)
    choices, own_index, enrolled, before = random.Random(0), index.Index(), {}, []
    probe = extract(touch(300, 9))
    for turn in range(40):
        number = choices.randrange(12)
        person = f"p{number}"
        action = choices.choice(["replace", "replace", "add", "forget"]) if person in enrolled else "refuse"
        if action == "forget":
            stored_site.forget(person)
            del enrolled[person]
        else:
            pixels = touch(300 + number % 3, turn % 8)
            stored_site.enroll(person, {"thumb": pixels}, attended=True, existing=action)
            enrolled[person] = [*(enrolled[person] if action == "add" else []), extract(pixels)]
        shelves = own_index.current(stored_site.storage, stored_site._current)[1]["thumb"]
        expected = [(name, Gallery([own]).scores(probe)[0]) for name, owns in enrolled.items() for own in owns]
        assert sorted(index.scores(shelves, probe)) == sorted(expected)
        assert len(shelves) == -(-len(expected) // 3)
        for shelf in before:
            if len(shelf.seals) == 3 and person not in {seal.person for seal in shelf.seals}:
                assert shelf in shelves
        before = shelves


def test_searches_that_meet_a_change_together_catch_up_once(stored_site, monkeypatch):
    own_index, seals = index.Index(), Store.seals
    monkeypatch.setattr(Store, "seals", lambda store: time.sleep(0.2) or seals(store))  # so that they overlap
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: own_index.current(stored_site.storage, stored_site._current)[1], range(4)))
    assert all(shelves is found[0] for shelves in found)
    own_index.drop("ada")
    assert not any(own_index._shelves.values())
    assert own_index.current(stored_site.storage, stored_site._current)[1].keys() == found[0].keys()


def test_another_process_sees_people_and_settings_at_once(stored_site, place):
    with Site(**place) as other:
        assert other.verify("ada", fingers(100, 1))
        stored_site.configure(require=1)
        assert other.verify("ada", fingers(100, 1, count=1))
        assert other.identify(fingers(100, 1)).person == "ada"
        stored_site.forget("ada")
        assert not other.identify(fingers(100, 1))
    assert [event.action for event in stored_site.audit()] == [
        "identify",
        "forget",
        "identify",
        "verify",
        "configure",
        "verify",
        "enroll",
        "init",
    ]


def test_neither_pictures_nor_plain_templates_are_stored_and_forgetting_leaves_nothing(stored_site, request):
    content, blobs = on_disk(stored_site, request), sealed(stored_site)
    assert touch(100)[170, 100:140].tobytes() not in content
    assert extract(touch(100)).cells[10].tobytes() not in content
    assert all(blob[20:60] in content for blob in blobs)
    assert stored_site.storage.vault.path.stat().st_mode & 0o777 == 0o600
    stored_site.forget("ada")
    content = on_disk(stored_site, request)
    assert not any(blob[start : start + 40] in content for blob in blobs for start in range(0, len(blob) - 40, 500))
    with pytest.raises(UnknownPersonError):
        stored_site.forget("ada")


@pytest.mark.parametrize(("person", "source"), [("ada", "right-index"), ("eve", "right-middle")])
def test_a_template_fits_only_its_own_person_and_source(stored_site, person, source):
    stored_site.enroll("eve", fingers(200, 0))
    templates = schema.templates
    (moved,) = execute(
        stored_site,
        sa.select(templates.c.sealed).where(templates.c.person == "eve", templates.c.source == "right-index"),
    )
    execute(
        stored_site,
        templates.update().where(templates.c.person == person, templates.c.source == source).values(sealed=moved),
    )
    with pytest.raises(StorageError, match="moved"):
        stored_site.verify(person, fingers(200, 1))


@pytest.mark.parametrize("cut_at", [None, (Store, "change"), (Vault, "keep_only")])
def test_rotating_the_key_loses_nothing_even_when_cut_short(stored_site, place, monkeypatch, cut_at):
    old_key, before = stored_site.storage.vault.path.read_bytes(), sealed(stored_site)
    with Site(**place) as other:
        if cut_at:
            with monkeypatch.context() as patch:
                patch.setattr(*cut_at, lambda *_, **__: 1 / 0)
                with pytest.raises(ZeroDivisionError):
                    stored_site.rotate_key()
            assert other.verify("ada", fingers(100, 1))
        stored_site.rotate_key()
        assert other.verify("ada", fingers(100, 1))
    assert not set(before) & set(sealed(stored_site))
    stored_site.storage.vault.path.write_bytes(old_key)
    with pytest.raises(StorageError, match="not the key"):
        Site(**place)


def test_of_racing_enrolments_exactly_one_wins_whole(stored_site):
    def enrol(first):
        try:
            return stored_site.enroll("bo", fingers(first, 0)) and first
        except SiteError:
            return None

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(enrol, [200, 300, 303, 306]))
    assert {own.part for own in stored_site.verify("bo", fingers(winner, 1)).sources.values()} == {"supports"}


def test_a_site_is_never_made_over_another_nor_opened_by_an_earlier_release(stored_site, place):
    with pytest.raises(SiteError, match="already"):
        Site.create(**place, liveness=False)
    execute(stored_site, sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SiteError, match="later livefuse"):
        Site(**place)


def test_a_backup_restores_by_being_opened(site, tmp_path):
    site.backup(tmp_path / "backup")
    site.rotate_key()
    site.close()
    shutil.rmtree(tmp_path / "site")
    with Site(tmp_path / "backup") as restored:
        assert restored.verify("ada", fingers(100, 1))


def test_a_postgresql_dump_restores(postgres, detector, tmp_path):
    first, second = postgres.new_database(), postgres.new_database()
    with Site.create(first, finger_detector=detector, key_file=tmp_path / "key") as site:
        site.enroll("ada", fingers(100, 0))
    postgres.run("pg_dump", "--format", "custom", "--file", "site.dump", first)
    postgres.run("pg_restore", "--dbname", second, "site.dump")
    with Site(second, key_file=tmp_path / "key") as restored:
        assert restored.verify("ada", fingers(100, 1))


def test_nobody_is_accepted_while_the_database_is_down(postgres, detector, tmp_path):
    with Site.create(postgres.new_database(), finger_detector=detector, key_file=tmp_path / "key") as site:
        site.enroll("ada", fingers(100, 0))
        postgres.control("stop")
        try:
            with pytest.raises(StorageError):
                site.verify("ada", fingers(100, 1))
        finally:
            postgres.control("start")
        assert site.verify("ada", fingers(100, 1))


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file sizes")
def test_nobody_is_accepted_while_nothing_can_be_written(site):
    import resource

    assert site.verify("ada", fingers(100, 1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        with pytest.raises(StorageError):
            site.verify("ada", fingers(100, 1))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert site.verify("ada", fingers(100, 1))
