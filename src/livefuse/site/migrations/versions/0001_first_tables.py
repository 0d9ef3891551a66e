"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "state",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("key_id", sa.String(16), nullable=False),
        sa.Column("settings_version", sa.Integer, nullable=False),
        sa.Column("people_version", sa.Integer, nullable=False),
        sa.Column("face_pairs", sa.BigInteger, nullable=False),
        sa.Column("face_scores", sa.Float, nullable=False),
    )
    op.create_table(
        "models",
        sa.Column("name", sa.String(200), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "people",
        sa.Column("name", sa.String(200), primary_key=True),
        sa.Column("enrolled", sa.Float, nullable=False),
    )
    op.create_table(
        "templates",
        sa.Column("person", sa.String(200), sa.ForeignKey("people.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("source", sa.String(40), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("time", sa.Float, nullable=False),
        sa.Column("actor", sa.String(200), nullable=False),
        sa.Column("action", sa.String(40), nullable=False),
        sa.Column("person", sa.String(200), index=True),
        sa.Column("outcome", sa.String(40), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    op.create_table(
        "api_keys",
        sa.Column("name", sa.String(100), primary_key=True),
        sa.Column("digest", sa.String(64), nullable=False, unique=True),
        sa.Column("role", sa.String(20), nullable=False),
        sa.Column("created", sa.Float, nullable=False),
    )
    op.create_table(
        "lockouts",
        sa.Column("api_key", sa.String(100), sa.ForeignKey("api_keys.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("person", sa.String(200), primary_key=True),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("until", sa.Float, nullable=False, index=True),
    )
    op.create_table(
        "accepted_samples",
        sa.Column("digest", sa.LargeBinary(32), primary_key=True),
        sa.Column(
            "person", sa.String(200), sa.ForeignKey("people.name", ondelete="CASCADE"), nullable=False, index=True
        ),
    )
    op.create_table(
        "answers",
        sa.Column("api_key", sa.String(100), sa.ForeignKey("api_keys.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("idempotency_key", sa.String(200), primary_key=True),
        sa.Column("request", sa.String(64), nullable=False),
        sa.Column("person", sa.String(200), index=True),
        sa.Column("time", sa.Float, nullable=False, index=True),
        sa.Column("answer", sa.Text),
    )
