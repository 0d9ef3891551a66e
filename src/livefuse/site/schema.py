"""A site's tables. Any change here needs a migration, and `REVISION` set to it."""

from sqlalchemy import BigInteger, Column, Float, ForeignKey, Integer, LargeBinary, MetaData, String, Table, Text

REVISION = "0001"

metadata = MetaData()

state = Table(
    "state",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("settings", Text, nullable=False),
    Column("key_id", String(16), nullable=False),
    # Counters that tell other processes when what they have cached is stale.
    Column("settings_version", Integer, nullable=False),
    Column("people_version", Integer, nullable=False),
    # How alike this site's different people look: a number of pairs, and the sum of their scores.
    Column("face_pairs", BigInteger, nullable=False),
    Column("face_scores", Float, nullable=False),
)
models = Table(
    "models",
    metadata,
    Column("name", String(200), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
people = Table(
    "people",
    metadata,
    Column("name", String(200), primary_key=True),
    Column("enrolled", Float, nullable=False),
)
templates = Table(
    "templates",
    metadata,
    Column("person", ForeignKey("people.name", ondelete="CASCADE"), primary_key=True),
    Column("source", String(40), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
)
audit = Table(
    "audit",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("time", Float, nullable=False),
    Column("actor", String(200), nullable=False),
    Column("action", String(40), nullable=False),
    Column("person", String(200), index=True),
    Column("outcome", String(40), nullable=False),
    Column("reason", Text, nullable=False),
)
api_keys = Table(
    "api_keys",
    metadata,
    Column("name", String(100), primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("role", String(20), nullable=False),
    Column("created", Float, nullable=False),
)
lockouts = Table(
    "lockouts",
    metadata,
    Column("api_key", ForeignKey("api_keys.name", ondelete="CASCADE"), primary_key=True),
    Column("person", String(200), primary_key=True),
    Column("failures", Integer, nullable=False),
    Column("until", Float, nullable=False, index=True),
)
accepted_samples = Table(
    "accepted_samples",
    metadata,
    Column("digest", LargeBinary(32), primary_key=True),
    Column("person", ForeignKey("people.name", ondelete="CASCADE"), nullable=False, index=True),
)
answers = Table(
    "answers",
    metadata,
    Column("api_key", ForeignKey("api_keys.name", ondelete="CASCADE"), primary_key=True),
    Column("idempotency_key", String(200), primary_key=True),
    Column("request", String(64), nullable=False),
    Column("person", String(200), index=True),
    Column("time", Float, nullable=False, index=True),
    Column("answer", Text),
)
